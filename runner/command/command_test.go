package command_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/state"
)

func call(name string) command.Call {
	var run state.Run
	run.Apply(state.Record{Event: state.Planned{Tasks: []state.Node{{ID: "1", Title: "Add"}}}})
	return command.Call{Name: name, Task: run.Task("1"), Run: &run}
}

func ExampleRegistry_Add() {
	registry := command.NewRegistry()
	err := registry.Add(command.Command{
		Name: "docs", Summary: "have the task documented first",
		Handle: func(c command.Call) (command.Result, error) {
			return command.Result{SubTask: "Document the change: " + c.Task.Title}, nil
		},
	})
	result, _ := registry.Do(call("docs")) // a run does this, given the registry as runner.Options.Commands
	fmt.Println(result.SubTask, err)
	// Output: Document the change: Add <nil>
}

func TestBadNamesAreRefused(t *testing.T) {
	handle := func(command.Call) (command.Result, error) { return command.Result{}, nil }
	for _, c := range []command.Command{{Name: "", Handle: handle}, {Name: "/a", Handle: handle}, {Name: "A b", Handle: handle}, {Name: "skip", Handle: handle}, {Name: "idle"}} {
		if command.NewRegistry().Add(c) == nil {
			t.Errorf("%q was added", c.Name)
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" /model\t big one ": "model|big one|true", "/skip": "skip||true", "/unknown hi": "||false", "/usr/bin is wrong": "||false", "skip": "||false", "/": "||false",
	} {
		if name, args, is := command.NewRegistry().Parse(text); fmt.Sprint(name, "|", args, "|", is) != want {
			t.Errorf("%q: got %q %q %t", text, name, args, is)
		}
	}
}

func TestHooksRunByPriority(t *testing.T) {
	r, trace := command.NewRegistry(), ""
	for _, priority := range []int{2, 1} {
		r.Before(priority, func(command.Call) error {
			trace += fmt.Sprint("b", priority)
			return nil
		})
		r.Around(priority, func(c command.Call, next command.Handler) (command.Result, error) {
			trace += fmt.Sprint("(", priority)
			defer func() { trace += ")" }()
			return next(c)
		})
		r.After(priority, func(_ command.Call, result command.Result) (command.Result, error) {
			trace += fmt.Sprint("a", priority)
			return result, nil
		})
	}
	if result, err := r.Do(call("skip")); err != nil || result.Action != command.Skip || trace != "b1b2(1(2))a1a2" {
		t.Errorf("%s gave %+v, %v", trace, result, err)
	}
}

func TestAFailureHasNoEffect(t *testing.T) {
	model := "unlisted"
	for want, hook := range map[string]func(*command.Registry){
		"not you": func(r *command.Registry) { r.Before(0, func(command.Call) error { return errors.New("not you") }) },
		"panicked: oops": func(r *command.Registry) {
			r.Around(0, func(command.Call, command.Handler) (command.Result, error) { panic("oops") })
		},
		"has no models": func(r *command.Registry) {
			r.After(0, func(_ command.Call, result command.Result) (command.Result, error) {
				result.Model = &model
				return result, nil
			})
		},
	} {
		r := command.NewRegistry()
		hook(r)
		if result, err := r.Do(call("skip")); err == nil || !strings.Contains(err.Error(), want) || result != (command.Result{}) {
			t.Errorf("%s: got %+v, %v", want, result, err)
		}
	}
}
