package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/internal/sys/proc"
)

// Has returns those of some texts, each of one line, that are in a file of a commit. They are not shown in git's arguments.
func (r *Repo) Has(ctx context.Context, commit string, texts []string) ([]string, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	grep := call{dir: r.Root, stdin: strings.Join(texts, "\n") + "\n", env: []string{"LC_ALL=C"}}
	out, err := grep.run(ctx, "grep", "-ohaF", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-f", "-", commit, "--")
	if err != nil && !saysNo(err) {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.Contains(out, text) }), nil
}

// Stream calls read with the content of each blob in turn, and holds none of them in memory.
// For a pointer of Git LFS that is the file which it points to, if the repository has that.
func (r *Repo) Stream(ctx context.Context, blobs []string, read func(blob string, content io.Reader) error) error {
	if len(blobs) == 0 {
		return nil
	}
	output, input := io.Pipe()
	var stderr proc.Excerpt
	go func() {
		_, err := proc.Run(ctx, proc.Command{
			Args: []string{"git", "cat-file", "--batch=%(objectsize)"}, Dir: r.Root, Stdin: strings.Join(blobs, "\n") + "\n",
			Stdout: input, Stderr: &stderr, Limit: limit, Trusted: true,
		})
		input.CloseWithError(errors.Join(err, fmt.Errorf("git cat-file ended early: %s", stderr.String())))
	}()
	defer output.Close()
	batch := bufio.NewReader(output)
	for _, blob := range blobs {
		var size int64
		if _, err := fmt.Fscanf(batch, "%d\n", &size); err != nil {
			return fmt.Errorf("cannot read the blob %s: %w", blob, err)
		}
		content := io.LimitReader(batch, size)
		if err := r.readThroughLFS(content, size, func(content io.Reader) error { return read(blob, content) }); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return err
		}
		if _, err := batch.Discard(len("\n")); err != nil {
			return err
		}
	}
	return nil
}

const maxPointerBytes = 1024

var lfsPointer = regexp.MustCompile(`^version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n$`)

func (r *Repo) readThroughLFS(content io.Reader, size int64, read func(io.Reader) error) error {
	if size > maxPointerBytes {
		return read(content)
	}
	text, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	if m := lfsPointer.FindStringSubmatch(string(text)); m != nil {
		id := m[1]
		if file, err := os.Open(filepath.Join(r.Common, "lfs", "objects", id[:2], id[2:4], id)); err == nil {
			defer file.Close()
			return read(file)
		}
	}
	return read(strings.NewReader(string(text)))
}

// Beyond returns the commits that tip reaches and none of the others do, newest first.
func (h History) Beyond(ctx context.Context, tip string, others ...string) ([]Entry, error) {
	return h.log(ctx, slices.Concat([]string{tip, "--not"}, others, []string{"--"})...)
}
