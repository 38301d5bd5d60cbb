import { eachFunction } from "../capture.ts";
import * as ferry from "./project/ferry.ts";

await eachFunction(ferry);
