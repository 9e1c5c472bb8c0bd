package policy

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// fileEndings are top-level domains that people more often mean as a file's
// ending. Anyone can register notes.md, so it counts only with a scheme or www.
var fileEndings = []string{
	"ac", "am", "cab", "cc", "data", "java", "map", "md", "mk", "ml", "mm", "mo", "mov",
	"new", "pl", "pm", "properties", "ps", "pub", "py", "rs", "run", "sh", "so", "tf", "zip",
}

// MentionedHosts returns the hosts that a message names, as URLs or bare.
// Quoted lines are someone else's words, and a mail address names a person.
func MentionedHosts(message string) []string {
	var hosts []string
	for line := range strings.Lines(message) {
		if strings.HasPrefix(strings.TrimSpace(line), ">") {
			continue
		}
		for word := range strings.FieldsFuncSeq(line, separates) {
			if host := mentionedHost(strings.TrimRight(word, ".:!?")); host != "" {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}

func separates(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\"'`<>(),;*“”‘’«»，。", r)
}

func mentionedHost(word string) string {
	if !strings.ContainsAny(word, ".:") {
		return ""
	}
	spelledOut := strings.Contains(word, "://")
	if !spelledOut {
		word = "https://" + word
	}
	u, err := ParseURL(word)
	if err != nil || u.User != nil || defaultPorts[u.Scheme] == "" {
		return ""
	}
	if spelledOut || looksLikeHost(u) {
		return Host(u)
	}
	return ""
}

func looksLikeHost(u *url.URL) bool {
	name := canonical(u.Hostname())
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" {
		return true
	}
	dot := strings.LastIndex(name, ".")
	if dot <= 0 {
		return false
	}
	_, registered := publicsuffix.PublicSuffix(name[dot+1:])
	return registered && (strings.HasPrefix(name, "www.") || !slices.Contains(fileEndings, name[dot+1:]))
}

// ParseURL parses an address and spells its host in ASCII, so that the owner
// is shown, and policy judges, the name that is dialled and not a look-alike.
func ParseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil, err
	}
	name := u.Hostname()
	if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		ascii, err := idna.Lookup.ToASCII(name)
		if err != nil {
			return nil, err
		}
		u.Host = ascii + strings.TrimPrefix(u.Host, name)
	}
	if name != "" && strings.Trim(u.Hostname(), ".") == "" {
		return nil, fmt.Errorf("%q is not the name of a host", name)
	}
	return u, nil
}
