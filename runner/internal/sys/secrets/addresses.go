package secrets

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// logins returns the passwords of the URLs in a text. One that is too short to be known by itself is known with its user.
func logins(text string) []string {
	if !strings.Contains(text, "@") {
		return nil
	}
	var parts []string
	for _, m := range login.FindAllStringSubmatch(nextAddress.ReplaceAllString(text, " $1"), -1) {
		user := m[1] + m[4] + m[7]
		password := m[2] + m[5] + m[8]
		host := m[3] + m[6] + m[9]
		decoded, err := url.PathUnescape(password)
		if err != nil {
			decoded = password
		}
		if len(user) >= 16 && looksRandom(user) && len(password) < 16 { // It is a token in a user's place.
			parts = append(parts, user)
		}
		if slices.Contains([]string{"", user, "x-oauth-basic"}, password) || isPortAndPath(password) {
			continue
		}
		switch {
		case !isCommon(decoded) && !strings.ContainsAny(decoded, "\r\n"):
			parts = append(parts, password, decoded)
		case !isLocal(host) && !isPlaceholder(password):
			parts = append(parts, user+":"+password+"@")
		}
	}
	return parts
}

// isPortAndPath holds for what stands between the colon and the at sign of http://host:4873/@scope.
func isPortAndPath(text string) bool {
	port, _, found := strings.Cut(text, "/")
	return found && strings.Trim(port, "0123456789") == ""
}

// isLocal reports whether a host, which may have a port, is this machine or a container beside it.
func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return !strings.Contains(name, ".") || strings.HasSuffix(name, ".localhost") || name == "host.docker.internal"
}

// webhooks returns the addresses in a value that let anyone post who knows them, and their random ends.
func webhooks(name, value string, s nameSignal) []string {
	if !strings.Contains(value, "://") {
		return nil
	}
	words := wordsOf(name)
	var parts []string
	for _, link := range address.FindAllString(value, -1) {
		u, err := url.Parse(link)
		if err != nil || len(u.Path) < 2 || strings.Contains(link, "$") {
			continue
		}
		segments := strings.Split(strings.Trim(u.Path, "/"), "/")
		longest := slices.MaxFunc(segments, func(a, b string) int { return len(a) - len(b) })
		random := len(longest) >= 12 && looksRandom(longest) && !camelCase.MatchString(longest)
		named := hasAny(words, []string{"WEBHOOK", "WEBHOOKS", "HOOK"}) && link == value
		hasKeyInPath := hasAny(segments, []string{"hooks", "webhook", "webhooks"}) || slices.Contains(words, "RPC")
		isWebhook := named || hasKeyInPath || webhookHost.MatchString(link)
		switch {
		case random && (isWebhook || s > signalNone):
			parts = append(parts, link, longest)
		case webhookHost.MatchString(link), named && !isLocal(u.Host):
			parts = append(parts, link)
		}
	}
	return parts
}
