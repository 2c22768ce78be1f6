package policy

import (
	"net/netip"
	"regexp"
	"strings"
)

// A downloader lists a program's options that take a value: those whose value is a file that it writes, and the others.
type downloader struct{ writes, valued string }

var downloaders = map[string]downloader{
	"curl": {
		writes: "-o --output --output-dir -D --dump-header -c --cookie-jar",
		valued: `-X --request -H --header -d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file -u --user
			-A --user-agent -b --cookie -e --referer -w --write-out -m --max-time --connect-timeout -r --range --noproxy --cacert
			--retry --retry-delay --retry-max-time --max-redirs`,
	},
	"wget": {
		writes: "-O --output-document -o --output-file -P --directory-prefix",
		valued: "-T --timeout -t --tries -U --user-agent --header --method --post-data --body-data --waitretry",
	},
}

// judgeDownload judges curl or wget, which may call this machine only.
func judgeDownload(j *judge, name string, args []string) {
	d := downloaders[name]
	option := ""
	for _, word := range args[1:] {
		switch {
		case among(option, d.writes):
			j.write(word)
		case among(option, d.valued):
		case isOption(word):
			option = lastOption(word, d.writes+" "+d.valued)
			continue
		case !isLoopback(word):
			j.verdict.deny(Denial{What: display(args), Reason: Remote, Allow: name})
		}
		option = ""
	}
}

// lastOption returns the option whose value the next word would be: "-o" for "-sSo", and none for "-XPUT".
func lastOption(word, valued string) string {
	if strings.HasPrefix(word, "--") {
		return word
	}
	for i := 1; i < len(word)-1; i++ {
		if among("-"+word[i:i+1], valued) {
			return ""
		}
	}
	return "-" + word[len(word)-1:]
}

// hostOf finds the host of an address. Package url would refuse one whose port only the shell can tell.
var hostOf = regexp.MustCompile(`^(?:https?://|wss?://)?(?:[^/?#]*@)?(?:\[([^\]]*)\]|([^:/?#]*))`)

func isLoopback(address string) bool {
	match := hostOf.FindStringSubmatch(address)
	host := match[1] + match[2]
	ip, _ := netip.ParseAddr(host)
	isLocalName := host == "localhost" || strings.HasSuffix(host, ".localhost")
	return isLocalName || ip.IsLoopback() || ip.IsUnspecified()
}
