package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loop/loop/runner"
	"github.com/loop/loop/runner/app/access"
	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/specs"
	"github.com/loop/loop/ui/web"
)

const defaultAddress = "127.0.0.1:7667"

func serveCommand(configFile *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [SPEC]",
		Short: "Follow and steer a run from a browser, or from another agent",
		Long: `Serve a page and an A2A endpoint for a run, whether that is live, over or yet to
begin; by default the latest. It prints a link that opens the page signed in as you,
and "loop token add" makes tokens for others.

It starts no agent, and stopping it leaves the run alone. Start that with
"loop run --wait", so that it goes on when you answer.`,
		Example:           "  loop serve\n  loop serve calc --url https://loop.example.com    # behind a proxy",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: taskDocuments.complete,
	}
	flags := cmd.Flags()
	address := flags.String("listen", "", "listen on `ADDR`, as HOST:PORT (default "+defaultAddress+", or a free port if that is taken)")
	public := flags.String("url", "", "the `URL` under which it is reached, if that has a name or a proxy")
	rate := flags.Int("rate", 600, "allow each token `N` requests a minute")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if *rate < 1 {
			return usageError(cmd, errors.New("--rate must be at least 1"))
		}
		publicURL, err := publicAddress(*public)
		if err != nil {
			return usageError(cmd, err)
		}
		spec, err := loadRun(ctx, args)
		if err != nil {
			return err
		}
		o, err := serverOptions(ctx, spec, *configFile)
		if err != nil {
			return err
		}
		if publicURL != nil { // The proxy knows no other port.
			*address = cmp.Or(*address, defaultAddress)
		}
		l, err := listen(ctx, *address)
		if err != nil {
			return err
		}
		defer l.Close()
		secret, err := o.Tokens.AddLink(sender())
		if err != nil {
			return err
		}
		o.Public = publicURL
		o.Rate = *rate
		o.Ready = func() { printLink(spec.Name, l.Addr(), publicURL, secret) }
		return web.Serve(ctx, l, o)
	}
	return cmd
}

func serverOptions(ctx context.Context, spec *specs.Spec, configFile string) (web.Options, error) {
	run, err := optionsFor(ctx, spec, configFile)
	if err != nil {
		return web.Options{}, err
	}
	warnOfPlugins(run.Config)
	root, err := runner.Root(ctx, spec)
	if err != nil {
		return web.Options{}, err
	}
	tokens, err := access.Open(ctx, root)
	if err != nil {
		return web.Options{}, err
	}
	return web.Options{
		Spec: spec, Commands: slashCommands(ctx, run.Config.Plugins), RedGreen: run.Config.Require == config.RedGreen,
		Tokens: tokens, Version: versionText(),
		Reload: func() (*specs.Spec, error) {
			now, err := documentsFor(ctx).load(spec.Path)
			if err == nil && now.Has(specs.Error) {
				err = fmt.Errorf(`%s has errors; "loop plan" shows them`, spec.Path)
			}
			return now, err
		},
		Send: func(ctx context.Context, spec *specs.Spec, in runner.Input) (runner.Reply, error) {
			o, err := optionsFor(context.WithoutCancel(ctx), spec, configFile)
			if err != nil {
				return runner.Reply{}, err
			}
			return sendWithoutTerminal(ctx, o, in)
		},
	}, nil
}

// publicAddress returns an origin as a browser writes it, or nil for none.
func publicAddress(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || !isOrigin(u) {
		return nil, fmt.Errorf("--url takes a scheme and a host and no path, as in https://loop.example.com, and not %q", text)
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

// isOrigin reports whether a URL has an HTTP scheme, a host, and nothing else.
func isOrigin(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	return isHTTP && u.Hostname() != "" && *u == url.URL{Scheme: u.Scheme, Host: u.Host}
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	var lc net.ListenConfig
	if address == "" {
		if l, err := lc.Listen(ctx, "tcp", defaultAddress); err == nil {
			return l, nil
		}
		address = "0"
	}
	if _, err := strconv.Atoi(address); err == nil { // The address is only a port.
		address = "127.0.0.1:" + address
	}
	l, err := lc.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen a free address of this machine, as in %s", err, defaultAddress)
	}
	return l, nil
}

// printLink prints the link alone on stdout. Its token is in the fragment, which a browser sends to no server or proxy.
func printLink(spec string, at net.Addr, public *url.URL, secret string) {
	listens, _ := netip.ParseAddrPort(at.String())
	origin := "http://" + at.String()
	p := printerFor(os.Stderr)
	if host, err := os.Hostname(); listens.Addr().IsUnspecified() && err == nil {
		origin = "http://" + net.JoinHostPort(host, fmt.Sprint(listens.Port()))
	}
	if public != nil {
		origin = public.String()
	}
	if !listens.Addr().IsLoopback() {
		p.Message("warning: other machines can reach " + at.String() +
			", where nothing is encrypted; an SSH tunnel or a proxy with TLS is safer")
	}
	p.Message(fmt.Sprintf("Serving %s on %s, until Ctrl-C. Agents start at %s/.well-known/agent-card.json.\n"+
		"This link signs you in as %s, so keep it to yourself:", spec, at, origin, sender()))
	printerFor(os.Stdout).Message(origin + "/#token=" + secret)
}
