package agent

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// A rollout is the file in which Codex records a conversation. Its output has
// tokens only at the end of a turn that succeeds; this has them after each request.
type rollout struct {
	path string
	read int64
}

// tokens returns the conversation's latest count, if there is a new one.
func (r *rollout) tokens(conversation string) (total codexUsage, found bool) {
	if r.path == "" && conversation != "" {
		if paths, _ := filepath.Glob(filepath.Join(codexHome(), "sessions", "*", "*", "*", "rollout-*-"+conversation+".jsonl")); len(paths) > 0 {
			r.path = paths[0]
		}
	}
	f, err := os.Open(r.path)
	if err != nil {
		return total, false
	}
	defer f.Close()
	_, _ = f.Seek(r.read, io.SeekStart)
	for lines := bufio.NewReader(f); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil { // the rest is still being written
			return total, found
		}
		r.read += int64(len(line))
		var e struct {
			Payload struct {
				Info struct {
					Total *codexUsage `json:"total_token_usage"`
				} `json:"info"`
			} `json:"payload"`
		}
		if bytes.Contains(line, []byte(`"token_count"`)) && json.Unmarshal(line, &e) == nil && e.Payload.Info.Total != nil {
			total = *e.Payload.Info.Total
			found = true
		}
	}
}
