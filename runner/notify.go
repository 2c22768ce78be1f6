package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/loop/loop/runner/internal/sys/printed"
	"github.com/loop/loop/runner/internal/sys/proc"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// notifyLimit is how long the notify command may take for one alert.
const notifyLimit = 30 * time.Second

// A notifier runs the notify command for one alert after another, beside the run.
type notifier struct {
	alerts    chan Alert
	done      sync.WaitGroup
	cancel    context.CancelFunc
	lastError error
}

func startNotifier(ctx context.Context, command, dir string) *notifier {
	// What the command starts, such as a browser, is not the run's to end.
	ctx, cancel := context.WithCancel(proc.Owner("").Own(context.WithoutCancel(ctx)))
	n := &notifier{alerts: make(chan Alert, 256), cancel: cancel}
	n.done.Go(func() {
		for alert := range n.alerts {
			if command == "" {
				continue
			}
			if err := notify(ctx, command, dir, alert); err != nil {
				n.lastError = fmt.Errorf("the notify command `%s` failed: %w", command, err)
			}
		}
	})
	return n
}

// send drops the alert if too many are waiting, because a command that hangs must not hold the run up.
func (n *notifier) send(alert Alert) {
	select {
	case n.alerts <- alert:
	default:
	}
}

// close waits a while for the alerts that are left, and returns the command's last error.
func (n *notifier) close(patience time.Duration) error {
	close(n.alerts)
	defer n.cancel()
	timer := time.AfterFunc(patience, n.cancel)
	defer timer.Stop()
	n.done.Wait()
	return n.lastError
}

var shellVariable = regexp.MustCompile(`\$\{?(\w+)`)

// notify passes the alert only in variables and on stdin, where no shell reads it as a command.
func notify(ctx context.Context, command, dir string, alert Alert) error {
	line, err := json.Marshal(alert)
	if err != nil {
		return err
	}
	var env []string
	for _, match := range shellVariable.FindAllStringSubmatch(command, -1) { // A service's key is given to the command that names it.
		env = append(env, secrets.Environ(match[1])...)
	}
	for name, value := range map[string]string{
		"EVENT":   alert.Event,
		"SPEC":    alert.Spec,
		"TASK":    alert.Task,
		"TITLE":   alert.Title,
		"TEXT":    alert.Text,
		"OUTCOME": string(alert.Outcome),
	} {
		env = append(env, fmt.Sprintf("LOOP_%s=%.4000s", name, strings.ReplaceAll(value, "\x00", "")))
	}
	var output printed.Excerpt
	status, err := proc.Run(ctx, proc.Command{
		Args:   []string{"sh", "-c", command},
		Dir:    dir,
		Env:    env,
		Stdin:  string(line) + "\n",
		Stdout: &output,
		Limit:  notifyLimit,
	})
	if err == nil && status != 0 {
		return fmt.Errorf("exit status %d: %s", status, printed.LastLine(output.String()))
	}
	return err
}
