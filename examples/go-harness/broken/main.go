// A support agent with a hand-written client. toolint reads no Go, so it checks what this program sends.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
)

func systemPrompt(shop string) string {
	return fmt.Sprintf("You are the support agent of %s.\n", shop) +
		"Call `find_order` before you say anything about a delivery.\n" +
		"If the parcel is late, use `track_parcel` and quote its last scan."
}

type object = map[string]any

func tool(name, description, parameter, meaning string) object {
	properties := object{parameter: object{"type": "string", "description": meaning}}
	schema := object{"type": "object", "properties": properties, "required": []string{parameter}}
	return object{"type": "function", "function": object{"name": name, "description": description, "parameters": schema}}
}

func main() {
	body, _ := json.Marshal(object{
		"model": "gpt-4.1",
		"messages": []object{
			{"role": "system", "content": systemPrompt("Fernwood Books")},
			{"role": "user", "content": os.Args[1]},
		},
		"tools": []object{
			tool("find_orders", "List the orders of one customer, newest first.", "email", "The customer's address."),
			tool("track_parcel", "Give the carrier's scans of one parcel.", "code", "The code on the parcel's label."),
		},
	})
	request, _ := http.NewRequest("POST", os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || len(reply.Choices) == 0 {
		log.Fatal("no reply: ", response.Status)
	}
	fmt.Println(reply.Choices[0].Message.Content)
}
