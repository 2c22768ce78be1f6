package agent

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loop/loop/runner/config"
	"github.com/loop/loop/runner/internal/sys/secrets"
)

// An agent inherits no secret. It is given the keys that its entry lists and those of its login route,
// which its commands do not get. It shares with its commands the secrets that its entry lists and those that installs need.

// cloudVariables returns the prefixes of the variables in which a provider of models looks for its login.
// It goes by words in the provider's name, since each agent program spells that differently.
func cloudVariables(provider string) []string {
	has := func(word string) bool { return strings.Contains(strings.ToLower(provider), word) }
	switch {
	case has("bedrock"), has("sagemaker"):
		return []string{"AWS_"}
	case has("vertex"):
		return []string{"GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_ACCESS_TOKEN", "CLOUDSDK_AUTH_"}
	case has("foundry"), has("azure"):
		return []string{"AZURE_CLIENT_", "AZURE_OPENAI_", "IDENTITY_HEADER", "MSI_SECRET"}
	case has("databricks"):
		return []string{"DATABRICKS_"}
	case has("snowflake"):
		return []string{"SNOWFLAKE_"}
	case has("gitlab"):
		return []string{"GITLAB_TOKEN"}
	case has("huggingface"):
		return []string{"HF_TOKEN"}
	}
	return nil
}

// addLoginSecrets gives a program the secrets of its login route. An API key is never among them, since it would change who is billed.
func (a *account) addLoginSecrets(ctx context.Context, p preset) {
	prefixes := slices.Concat(p.ownVariables, cloudVariables(a.provider))
	for _, name := range secrets.Variables(ctx) {
		hasPrefix := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		isOfRoute := hasPrefix || slices.Contains(a.keyVariables, name)
		if isOfRoute && !secrets.IsKey(ctx, name) && !slices.Contains(a.keys.given, name) {
			a.keys.given = append(a.keys.given, name)
		}
	}
}

// registryFiles are the settings of package managers, in a project or in the user's home, that may take a login from a variable.
var registryFiles = strings.Fields(".npmrc .yarnrc .yarnrc.yml bunfig.toml .bunfig.toml requirements.txt Pipfile nuget.config NuGet.Config")

var variableReference = regexp.MustCompile(`(?m)^\s*[#;].*|[$%]\{?(\w+)`) // The first part passes over a comment.

// installSecrets returns the variables with secrets that installs need: the usual ones, and those that a package manager's settings name.
func installSecrets(ctx context.Context, root string) []string {
	home, _ := os.UserHomeDir()
	var named []string
	for _, dir := range []string{root, home} {
		for _, name := range registryFiles {
			for _, m := range variableReference.FindAllStringSubmatch(string(readSmall(filepath.Join(dir, name), maxSettingsBytes)), -1) {
				named = append(named, m[1])
			}
		}
	}
	return slices.DeleteFunc(secrets.Variables(ctx), func(name string) bool {
		return secrets.IsKey(ctx, name) || !secrets.IsForInstalls(name) && !slices.Contains(named, name)
	})
}

// sharedSecrets returns the variables with secrets that an agent and its commands are given.
func sharedSecrets(c config.Config, name, root string) ([]string, error) {
	ctx := secrets.With(context.Background(), c.Keys())
	listed := c.Agents[name].Secrets
	for _, variable := range listed {
		if secrets.IsKey(ctx, variable) {
			const remedy = `list it only under "keys", or only under "secrets" if its name is not that of a key`
			return nil, fmt.Errorf("agents.%s.secrets has %s, which is an API key; %s", name, variable, remedy)
		}
	}
	return slices.Concat(listed, installSecrets(ctx, root)), nil
}

// Secrets returns a line for each secret that an agent is given beside the keys that its entry lists, for a person to agree to.
func Secrets(c config.Config, name, root string) []string {
	var lines []string
	for _, variable := range accountOf(c, name).keys.given {
		if !slices.Contains(Keys(c, name), variable) {
			lines = append(lines, variable+"=… for the login of "+name)
		}
	}
	for _, variable := range c.Agents[name].Secrets {
		lines = append(lines, variable+"=… for "+name+" and its commands")
	}
	for _, variable := range installSecrets(secrets.With(context.Background(), c.Keys()), root) {
		lines = append(lines, secrets.InstallsLine(variable))
	}
	return lines
}

// prepareTurn returns a turn as any agent takes it: with no secret in its prompt, and with the variables that its commands may have.
func (r permissions) prepareTurn(ctx context.Context, t Turn) Turn {
	mask := secrets.MaskOf(ctx)
	t.Brief = mask.Named(t.Brief)
	t.Request = mask.Named(t.Request)
	t.Objective = mask.Named(t.Objective)
	t.Commands = secrets.Masked(mask, t.Commands)
	t.Env = slices.Concat(t.Env, secrets.Environ(r.sharedSecrets...))
	return t
}
