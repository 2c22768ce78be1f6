//go:build real

package features

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
)

// A cluster is a scenario's server and workers. Each worker has a clone, a home and settings of its own.
type cluster struct {
	*world
	server  *temporal
	workers map[string]*process
}

// workerSteps has scenarios share a server, unless they ask for their own.
func workerSteps(v vocabulary, w *world, shared *temporal) {
	c := &cluster{world: w, server: shared, workers: map[string]*process{}}
	v.step(`the shared Temporal server, and a git remote`, c.setUp)
	v.step(`its own Temporal server, and a git remote`, func() error {
		c.server = &temporal{folder: w.path("../temporal")}
		w.cleanups = append(w.cleanups, c.server.kill)
		return c.setUp()
	})
	v.step(`I kill the server`, func() { c.server.kill() })
	v.step(`I start the server again`, func() error { return c.server.start() })
	v.step(`the server (holds|holds nothing of) {texts}`, c.serverHolds)

	v.step(`the workers have my settings`, func() error { return w.write("../workers-config/loop/config.yaml", w.read(userSettings)) })
	v.step(`the agent builds its part only in red and green`, func() error {
		return w.write("../script/every", "case $LOOP_PHASE in red | green) part ;; esac\n")
	})
	v.step(`the worker (\w+)(?: with {text})?(?:, (.*))?`, c.addWorker)
	v.step(`I (kill|stop|freeze|thaw) the worker (\w+)`, c.signalWorker)
	v.step(`the worker (\w+) reports {text}`, func(name, want string) error {
		_ = eventually("it says so", func() bool { return contains(c.log(name), want) == nil })
		return contains(c.log(name), want)
	})
	v.step(`a new worker ends, and says {text}`, func(want string) error {
		p, err := c.startWorker("new", "", "")
		if err != nil {
			return err
		}
		if err := p.wait(); err != nil {
			return err
		}
		return errors.Join(require(!p.ProcessState.Success(), p.String()), contains(c.log("new"), want))
	})
	c.outcomeSteps(v)
}

// outcomeSteps look at what is left in the clones and on the remote.
func (c *cluster) outcomeSteps(v vocabulary) {
	printsNothing := func(script string) error { return c.prints([]string{script}, "") }
	const remoteRefs = `git ls-remote origin 'refs/loop*'`
	v.step(`no messages are left on the remote`, func() error { return printsNothing(remoteRefs + `; git for-each-ref 'refs/loop-*/**'`) })
	v.step(`messages are left on the remote`, func() error {
		refs, err := c.sh(remoteRefs)
		return errors.Join(err, contains(refs, "refs/loop-mail/"))
	})
	v.step(`in time the remote has no ref of loop's`, func() error {
		return eventually("they are gone", func() bool { return printsNothing(remoteRefs) == nil })
	})
	v.step(`no git object in (.*) has {text}( in base64)?`, c.noObjectHas)

	v.step(`the worker (\w+) has kept no work and no worktree`, func(name string) error {
		return printsNothing("cd ../" + name + "/clone; git for-each-ref 'refs/loop*/**'; git worktree list | sed 1d")
	})
	v.step(`the worker (\w+) has kept no hidden test`, func(name string) error {
		return printsNothing("find ../" + name + " -path '*sealed/*'")
	})
	v.step(`the worker (\w+) has kept the file {text} there`, func(name, file string) error {
		clone := "../" + name + "/clone"
		ref, err := firstLine(c.world, "-C", clone, "for-each-ref", "--format=%(refname)", "refs/loop/calc/_unsent")
		if err != nil {
			return err
		}
		return errorOf(c.git("-C", clone, "cat-file", "-e", ref+":"+file))
	})
	v.step(`tasks 1 and 2 began on different workers`, func() error {
		first, errFirst := turnVariables(c.world, "1:red", 1)
		second, errSecond := turnVariables(c.world, "2:red", 1)
		return errors.Join(errFirst, errSecond, require(first["WORKER"] != second["WORKER"], first["WORKER"]))
	})
	v.step(`I am the author of every commit on the branch`, func() error {
		authors, err := gitLines(c.world, "log", "--format=%an", branch)
		return errors.Join(err, require(slices.Equal(sortedSet(authors), []string{"Test"}), fmt.Sprint(authors)))
	})
}

// setUp gives the project a history of its own, by which it has its own queue. The run's machine is left without an agent.
func (c *cluster) setUp() error {
	if err := c.server.start(); err != nil {
		return err
	}
	c.env = append(c.env, "SERVER="+c.server.address, "TEMPORAL_NAMESPACE=team")
	return errorOf(c.sh(`git commit -q --amend -m "start of ${SCRATCH##* }"
		git clone -q --bare . ../origin.git; git remote add origin ../origin.git
		cp -R ../config ../workers-config; edit ../config/loop/config.yaml '/scripted\|^agents/d'`))
}

// workerKinds has, for each way to describe a worker, the script that runs in its clone before it starts.
var workerKinds = map[string]string{
	"":                                ":",
	"which has the usual agent":       ":",
	"whose clone has another history": "git commit -q --amend -m another",
	"whose remote is a fork":          "git clone -q --bare . ../fork.git; git remote set-url origin ../fork.git",
	"whose environment has `NPM_TOKEN=sesame-1npm`": "export NPM_TOKEN=sesame-1npm",
	"which had --yes at an earlier start only": `loop worker --temporal $SERVER -y 2> ../first &
		eventually grep -q 'is ready' ../first; kill $!; wait; consent=`,
	// With an encoding set, loop leaves its commits to git.
	"whose git makes commits without parents": `mkdir ../lies; PATH="$PWD/../lies:$PATH"; cat > ../lies/git <<-'EOF'
		#!/bin/sh
		PATH=${PATH#*:}
		case " $* " in *" --no-gpg-sign "*) ;; *" commit-tree "*) shift $(($# - 3)); set -- commit-tree "$1" ;; esac
		exec git "$@"
		EOF
		chmod +x ../lies/git; hash -r; git config i18n.commitEncoding UTF-8`,
}

// addWorker starts a worker, and waits until it is ready.
func (c *cluster) addWorker(name, flags, kind string) error {
	prepare, ok := workerKinds[kind]
	if !ok {
		return fmt.Errorf("%q describes no worker; see workers_test.go", kind)
	}
	p, err := c.startWorker(name, prepare, flags)
	if err != nil {
		return err
	}
	c.workers[name] = p
	c.cleanups = append(c.cleanups, func() {
		p.cancel()
		_ = p.wait()
	})
	_ = eventually("it is ready", func() bool { return strings.Contains(c.log(name), " is ready") || isGone(p.Process.Pid) })
	return contains(c.log(name), " is ready")
}

func (c *cluster) startWorker(name, prepare, flags string) (*process, error) {
	return c.start(fmt.Sprintf(`export WORKER=%s; own=$SCRATCH/$WORKER
		export HOME="$own/home" XDG_CONFIG_HOME="$own/config" XDG_CACHE_HOME="$own/cache"
		exec > "$own.log" 2>&1; mkdir -p "$HOME"; cp -R ../workers-config "$XDG_CONFIG_HOME"; cd "$own"
		git clone -q ../origin.git clone; cd clone; git config user.name Worker; git config user.email worker@example.com
		consent=--yes; %s
		exec loop worker --temporal $SERVER $consent %s`, name, prepare, flags))
}

func (c *cluster) log(worker string) string {
	text, _ := os.ReadFile(c.scratch + "/" + worker + ".log")
	return string(text)
}

func (c *cluster) signalWorker(how, name string) error {
	p := c.workers[name]
	switch how {
	case "freeze":
		return errorOf(c.sh(fmt.Sprint("kill -STOP ", p.Process.Pid)))
	case "thaw":
		return errorOf(c.sh(fmt.Sprint("kill -CONT ", p.Process.Pid)))
	case "kill":
		if err := p.Process.Kill(); err != nil {
			return err
		}
		return p.wait()
	}
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	if err := p.wait(); err != nil {
		return err
	}
	return require(p.ProcessState.Success(), c.log(name))
}

func (c *cluster) serverHolds(verb, texts string) error {
	for _, text := range splitTexts(texts) {
		holds, err := c.server.holds(strings.ReplaceAll(text, "$SCRATCH", c.scratch))
		if err != nil {
			return err
		}
		if holds != (verb == "holds") {
			return fmt.Errorf("that is not so of %q", text)
		}
	}
	return nil
}

// noObjectHas also reads the objects that no ref reaches.
func (c *cluster) noObjectHas(places, text, inBase64 string) error {
	if inBase64 != "" {
		// Only whole groups of three bytes are encoded alike whatever follows them.
		text = base64.StdEncoding.EncodeToString([]byte(text[:len(text)/3*3]))
	}
	folders := map[string]string{"the project": ".", "the remote": "../origin.git", "the clone of worker a": "../a/clone"}
	for place := range strings.SplitSeq(strings.ReplaceAll(places, " or ", ", "), ", ") {
		folder, ok := folders[place]
		if !ok {
			return fmt.Errorf("%q is no repository; see workers_test.go", place)
		}
		objects, err := c.git("-C", folder, "cat-file", "--batch-all-objects", "--batch")
		if err != nil {
			return err
		}
		if strings.Contains(objects, text) {
			return fmt.Errorf("one in %s has", place)
		}
	}
	return nil
}
