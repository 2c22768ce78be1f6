package prompt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/prompt/internal/vm"
	"github.com/loop/loop/runner/tool"
)

// A Task is what a script sees as "task".
type Task struct {
	ID           string   `json:"id"`
	Title        string   `json:"title"`
	Text         string   `json:"text"`
	Kind         string   `json:"kind"`
	Spec         string   `json:"spec"`
	Phase        string   `json:"phase"`
	Attempt      int      `json:"attempt"`
	Agent        string   `json:"agent"`
	Model        string   `json:"model"`
	Files        []string `json:"files"`
	Requirements []string `json:"requirements"`
	Tests        []string `json:"tests"`
}

// Options say which script is to run, and on what.
type Options struct {
	Sections []string // the blocks are those of the last that has any
	Task     Task
	Granted  *tool.Set
	Always   []string // the ids of granted tools that are offered after the script's own, whatever that does
	// Call has the workspace, the OnInner and the start of the ids for the calls that the blocks themselves make.
	Call tool.Call
	Log  io.Writer // where print and warnings go; may be nil
	// Time is what the blocks may take, and then each call of an adhoc tool, less that of the tools they call. It is 10 s if zero.
	Time   time.Duration
	Memory uint64 // in bytes; 256 MB if zero
}

// A Failure is a script's own fault. It names the line.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Session is the tools that a script has offered, and the script, for as long as its adhoc tools may be called.
// It is safe for concurrent use.
type Session struct {
	options         Options
	file            string
	where           string // the file and the line of the script
	offers          *tool.Offers
	machine         *machine
	busy            chan struct{} // full while a call of an adhoc tool has the machine
	untrustedSource string        // the first tool that gave the blocks untrusted text, which any adhoc tool may pass on

	offered bool // the blocks have made an offer
	dynamic bool // the blocks have made a dynamic offer
}

// Offer runs the shared blocks and then a phase's own. If the phase has none, and the shared
// ones offer nothing, the default holds. The session must be closed.
func (f File) Offer(ctx context.Context, o Options) (*Session, error) {
	o.Log = cmp.Or(o.Log, io.Discard)
	o.Time = cmp.Or(o.Time, 10*time.Second)
	o.Memory = cmp.Or(o.Memory, 256<<20)
	if own := f.blocksOf(o.Sections); len(own) > 0 {
		return f.run(ctx, o, slices.Concat(f.Shared, own), own[0].Line)
	}
	if len(f.Shared) > 0 {
		s, err := f.run(ctx, o, f.Shared, f.Shared[0].Line)
		if err != nil || s.offered {
			return s, err
		}
		s.Close()
	}
	return defaults.run(ctx, o, defaults.blocksOf(o.Sections), 1)
}

// run runs the blocks as one script. An error without a line of its own is reported at the given one.
func (f File) run(ctx context.Context, o Options, blocks []Block, line int) (_ *Session, err error) {
	s := &Session{
		options: o,
		file:    f.Name,
		where:   fmt.Sprintf("%s:%d", f.Name, line),
		offers:  tool.NewOffers(o.Granted),
		busy:    make(chan struct{}, 1),
	}
	s.machine, err = startMachine(ctx, s.where, o.Memory)
	if err != nil {
		return nil, err
	}
	x := s.begin(o.Call)
	done, err := x.run(ctx, vm.Message{Op: vm.Run, Program: s.program(joinAtLines(blocks), f.Uses)})
	if err == nil && done.Error != "" {
		err = Failure(s.withLocation(done.Error))
	}
	if err == nil {
		_, err = s.offers.Offer(o.Always...)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.untrustedSource = x.untrusted
	offered := s.offers.Render() // This fixes the offers.
	if _, searches := offered.Find(tool.SearchPack + "/search"); s.dynamic && !searches {
		fmt.Fprintf(o.Log, "warning: %s makes dynamic offers, which no model can reach; offer tools/search too\n", s.where)
	}
	if !slices.ContainsFunc(s.offers.Tools(), func(t tool.Tool) bool { return t.Pack() == tool.AdhocPack }) {
		s.Close() // Without an adhoc tool, nothing can call the script again.
	}
	return s, nil
}

func (s *Session) program(source string, uses []Use) *vm.Program {
	p := &vm.Program{File: s.file, Source: source, Memory: s.options.Memory}
	task := s.options.Task
	// The script gets an empty list as a table, and never as null.
	task.Files = append([]string{}, task.Files...)
	task.Requirements = append([]string{}, task.Requirements...)
	task.Tests = append([]string{}, task.Tests...)
	p.Task, _ = json.Marshal(task)
	names := []string{tool.AdhocPack}
	for _, t := range s.offers.Tools() {
		p.Tools = append(p.Tools, *toVMTool(t))
		names = append(names, t.Pack())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		required := slices.ContainsFunc(uses, func(u Use) bool { return u.Pack == name })
		p.Packs = append(p.Packs, vm.Pack{Name: name, Required: required, Extra: !required && name != tool.AdhocPack && name != tool.SearchPack})
	}
	return p
}

func toVMTool(t tool.Tool) *vm.Tool {
	return &vm.Tool{ID: t.ID, Name: t.WireName(), Description: t.Description, Schema: t.Schema}
}

// withLocation gives an error the script's line, if it has none of its own.
func (s *Session) withLocation(message string) string {
	if !strings.HasPrefix(message, s.file+":") {
		message = s.where + ": " + message
	}
	return fmt.Sprintf("%.2000s", message)
}

// Tools returns what the model is offered.
func (s *Session) Tools() *tool.Set { return s.offers.Render() }

// Err says why the adhoc tools can no longer be called, or is nil. It is a [Failure] if one has run away.
func (s *Session) Err() error {
	if err := context.Cause(s.machine.running); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

// Close ends the script.
func (s *Session) Close() { s.machine.close() }
