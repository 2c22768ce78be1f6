// Package plugin reads plugin folders, and has their programs answer slash commands.
//
// Reading a plugin runs nothing. The package does not know how a pack's server is spoken to, or who has agreed to what.
package plugin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/loop/loop/runner/command"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/tool"
)

// Folder is where a repository has its plugins, from its root.
const Folder = ".loop/plugins"

type manifest struct {
	Vendor string `json:"vendor"`
}

type packEntry struct {
	ID, Description, URL string
	Command, Keys, Tools []string
	Headers              map[string]string
	Timeout              float64 `json:"timeout_seconds"`
}

type commandEntry struct {
	Name, Args, Summary string
	Run                 []string
	Before              bool
	Priority            float64 // This is a float because JSON Schema accepts 1.0 as an integer.
	Timeout             float64 `json:"timeout_seconds"`
}

type loader struct {
	config.Plugins
	taken  []string
	guards []guard
}

// A guard is a command that may refuse another. It is checked after all plugins are read,
// since it may be for a later plugin's command.
type guard struct {
	config.PluginCommand
	where string
}

// Load reads the plugins in the folders, which need not exist: by folder, and then by name. Whatever is bad, or repeats
// something earlier, is skipped, and the rest still works. taken has the ids of the packs that are there already.
func Load(taken []string, folders ...string) config.Plugins {
	l := &loader{taken: append([]string{tool.AdhocPack, tool.SearchPack, "default"}, taken...)}
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.skip(folder, "its plugins are", err)
		}
		for _, entry := range entries {
			dir := filepath.Join(folder, entry.Name())
			name := entry.Name()
			if info, err := os.Stat(dir); err == nil && info.IsDir() && !strings.HasPrefix(name, ".") {
				l.readPlugin(dir)
			} else if name == manifestFile.name || name == commandsFile.name {
				l.skip(dir, "it is", errors.New("a plugin has a folder of its own; move it into one here"))
			}
		}
	}
	for _, g := range l.guards {
		if isBuiltIn(g.Name) || slices.ContainsFunc(l.Commands, func(c config.PluginCommand) bool { return c.Name == g.Name && !c.Before }) {
			l.Commands = append(l.Commands, g.PluginCommand)
		} else {
			l.skip(g.where, "this command is", fmt.Errorf("there is no /%s to come before; check its name", g.Name))
		}
	}
	return l.Plugins
}

func (l *loader) skip(where, what string, why error) {
	l.Skipped = append(l.Skipped, fmt.Sprintf("%s: %s skipped: %v", where, what, why))
}

func (l *loader) readPlugin(dir string) {
	var m manifest
	packs, where, err := manifestFile.read(dir, &m)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New(`there is no such file; write one, as in {"vendor": "acme"}`)
	} else if m.Vendor == tool.Loop {
		err = errors.New("the vendor loop is for the packs that loop comes with; name your own")
	}
	if err != nil {
		l.skip(where, "this plugin is", err)
		return
	}
	for _, e := range packs {
		if err := l.addPack(dir, m.Vendor, e); err != nil {
			l.skip(e.where, "this pack is", err)
		}
	}
	commands, where, err := commandsFile.read(dir, &struct{}{})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.skip(where, "its commands are", err)
	}
	for _, e := range commands {
		if err := l.addCommand(dir, e); err != nil {
			l.skip(e.where, "this command is", err)
		}
	}
}

func (l *loader) addPack(dir, vendor string, e entry) error {
	var p packEntry
	if err := e.decode(&p); err != nil {
		return err
	}
	if err := l.checkPack(p); err != nil {
		return err
	}
	server := config.MCPServer{Command: p.Command, Env: p.Keys, URL: p.URL, Headers: p.Headers, Tools: p.Tools, Timeout: seconds(p.Timeout)}
	l.Packs = append(l.Packs, config.PluginPack{ID: p.ID, Vendor: vendor, Description: p.Description, Dir: dir, Server: server})
	return nil
}

func (l *loader) checkPack(p packEntry) error {
	i := slices.IndexFunc(l.Packs, func(other config.PluginPack) bool { return other.ID == p.ID })
	switch {
	case (p.URL == "") == (len(p.Command) == 0):
		return errors.New("it needs exactly one of command and url")
	case p.URL == "" && len(p.Headers) > 0, p.URL != "" && len(p.Keys) > 0:
		return errors.New("keys go with a command, and headers with a url")
	case slices.Contains(l.taken, p.ID):
		return fmt.Errorf("the id %s is loop's own; choose another", p.ID)
	case i >= 0:
		return fmt.Errorf("%s has a pack %s already; choose another id", l.Packs[i].Dir, p.ID)
	}
	return nil
}

func (l *loader) addCommand(dir string, e entry) error {
	var given commandEntry
	if err := e.decode(&given); err != nil {
		return err
	}
	c := config.PluginCommand{
		Name: given.Name, Args: given.Args, Summary: given.Summary, Before: given.Before, Priority: int(given.Priority),
		Dir: dir, Run: given.Run, Timeout: seconds(given.Timeout),
	}
	duplicate := slices.IndexFunc(l.Commands, func(other config.PluginCommand) bool {
		return other.Name == c.Name && other.Priority == c.Priority
	})
	switch {
	case c.Before && slices.ContainsFunc(l.guards, func(g guard) bool { return g.Dir == dir && g.Name == c.Name }):
		return fmt.Errorf("this plugin comes before /%s already", c.Name)
	case c.Before:
		l.guards = append(l.guards, guard{c, e.where})
	case isBuiltIn(c.Name) && c.Priority == 0:
		return fmt.Errorf("/%s is built in; to override it, give this a priority above 0", c.Name)
	case duplicate >= 0:
		return fmt.Errorf("%s has a /%s with the same priority; rename one, or give it a higher priority", l.Commands[duplicate].Dir, c.Name)
	default:
		l.Commands = append(l.Commands, c)
	}
	return nil
}

func isBuiltIn(name string) bool {
	_, _, known := command.NewRegistry().Parse("/" + name)
	return known
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
