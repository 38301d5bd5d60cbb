"""TypeScript and JavaScript, which the code calls "script": their trees and their string literals."""
