package fs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/loop/loop/runner/packs/internal/confine"
	"github.com/loop/loop/runner/tool"
)

const (
	maxFileBytes = 8 << 20  // A file is held in memory to edit or to search it.
	pageSize     = 30 << 10 // This leaves room for a note within a tool's limit on output.
	maxLineBytes = 16 << 10
	sniffBytes   = 8000 // Git looks at as much to tell a binary file.
)

var errTooLarge = fmt.Errorf("too large, at over %d MB", maxFileBytes>>20)

// A page is output that ends at a whole line.
type page struct{ strings.Builder }

// add appends a line if there is room, and reports whether there was.
func (p *page) add(line string) bool {
	fits := p.Len()+len(line) <= pageSize
	if fits {
		p.WriteString(line)
	}
	return fits
}

// cut returns the page with a note that says how to get the rest.
func (p *page) cut(advice string) string { return p.String() + "[cut here; " + advice + "]" }

type readArgs struct {
	Path  string `json:"path"`
	Start int    `json:"start_line,omitempty" jsonschema:"counted from 1"`
	End   int    `json:"end_line,omitempty" jsonschema:"the last line to read"`
}

func (t tree) read(ctx context.Context, a readArgs) (string, error) {
	if a.Start < 0 || a.End != 0 && a.End < a.Start {
		return "", tool.Errorf(tool.Invalid, "give a start_line from 1, and an end_line that is not before it")
	}
	file, err := t.Resolve(a.Path)
	if err != nil {
		return "", err
	}
	f, err := t.open(file)
	if err != nil {
		return "", err
	}
	defer f.Close()
	lines := bufio.NewReaderSize(f, maxLineBytes)
	start, _ := lines.Peek(sniffBytes)
	if len(start) == 0 {
		return "[the file is empty]", nil
	}
	if isBinary(start) {
		return "", fmt.Errorf("%s is a binary file; only text can be read", a.Path)
	}
	var p page
	for n := 1; a.End == 0 || n <= a.End; n++ {
		line, err := nextLine(ctx, lines)
		switch {
		case err != nil:
			return "", err
		case line == "" && n <= a.Start:
			return "", tool.Errorf(tool.Invalid, "%s has %d lines; give a lower start_line", a.Path, n-1)
		case line == "":
			return p.String(), nil
		case n < a.Start:
			continue
		}
		if fits := p.add(line); !fits {
			return p.cut(fmt.Sprintf("go on with start_line %d", n)), nil
		}
	}
	return p.String(), nil
}

// nextLine returns a line with its end, as much of it as the reader's buffer holds, or "" after the last.
func nextLine(ctx context.Context, r *bufio.Reader) (string, error) {
	start, err := r.ReadSlice('\n')
	line := string(start)
	if errors.Is(err, bufio.ErrBufferFull) {
		line = strings.ToValidUTF8(line, "") + " [line cut]\n"
	}
	for errors.Is(err, bufio.ErrBufferFull) && ctx.Err() == nil {
		_, err = r.ReadSlice('\n')
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, errors.Join(err, ctx.Err())
}

func isBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffBytes)], 0) >= 0
}

func checkRegular(file string, info os.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name a file, or use fs_list", file)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; leave it alone", file)
	}
	return nil
}

// open opens a regular file. It does not wait, even for a pipe that has just taken the file's place.
func (t tree) open(file string) (*os.File, error) {
	info, err := t.Lstat(file)
	if err != nil {
		return nil, confine.Reword(file, err)
	}
	if err := checkRegular(file, info); err != nil {
		return nil, err
	}
	f, err := t.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return f, confine.Reword(file, err)
}

// load returns all of a regular file, or with errTooLarge its start.
func (t tree) load(file string) ([]byte, error) {
	f, err := t.open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(content) > maxFileBytes {
		err = fmt.Errorf("%s is %w; change it with a program", file, errTooLarge)
	}
	return content, err
}
