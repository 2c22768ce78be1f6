// Glossary is an MCP server with one tool. It needs only Go's own library, so its folder works wherever it is copied.
package main

import (
	"cmp"
	"encoding/json"
	"log"
	"os"
	"strings"
)

type object = map[string]any

func main() {
	if err := serve(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); err != nil {
		log.Fatal(err)
	}
}

var glossary = map[string]string{
	"tenant": "A customer's organisation. Every row belongs to exactly one.",
	"ledger": "The list of a tenant's payments. It is only ever appended to.",
}

// serve speaks the least of MCP that will do. A server of any size would use an SDK.
func serve(in *json.Decoder, out *json.Encoder) error {
	for in.More() {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct{ Arguments struct{ Word string } }
		}
		if err := in.Decode(&request); err != nil {
			return err
		}
		reply := object{"jsonrpc": "2.0", "id": request.ID}
		switch request.Method {
		case "initialize":
			reply["result"] = object{"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "glossary", "version": "1"}}
		case "tools/list":
			schema := object{"type": "object", "properties": object{"word": object{"type": "string"}}, "required": []string{"word"}}
			reply["result"] = object{"tools": []object{{"name": "define", "description": "Say what a word means in this team", "inputSchema": schema}}}
		case "tools/call":
			meaning := cmp.Or(glossary[strings.ToLower(request.Params.Arguments.Word)], "The team has no such word.")
			reply["result"] = object{"content": []object{{"type": "text", "text": meaning}}}
		default:
			reply["error"] = object{"code": -32601, "message": "no such method"}
		}
		if request.ID == nil { // a notification
			continue
		}
		if err := out.Encode(reply); err != nil {
			return err
		}
	}
	return nil
}
