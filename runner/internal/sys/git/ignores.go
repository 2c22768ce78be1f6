package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Ignores returns those of some paths that the user's checkout ignores, whether they exist or not. A tracked file is never ignored.
func (c Checkout) Ignores(ctx context.Context, paths ...string) ([]string, error) {
	var asked []string
	for _, path := range paths {
		if isPlainWay(c.repo.Root, filepath.Dir(path)) { // Git refuses a path that leads through a link.
			asked = append(asked, "./"+path) // A leading colon would be read as magic.
		}
	}
	out, err := call{dir: c.repo.Root, stdin: strings.Join(asked, "\x00")}.run(ctx, "check-ignore", "-z", "--stdin")
	if saysNo(err) {
		return nil, nil
	}
	ignored := fields(out)
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, err
}
