package config

import (
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

// check validates the value that was just read at path, and brings it into the
// one spelling that the rest of the program compares with.
func check(path string, value any) error {
	switch v := value.(type) {
	case interface{ check() error }:
		return v.check()
	case *api.Mode:
		return oneOf((*string)(v), string(api.AskMode), string(api.FullAccess))
	case *CommandRule:
		if len(v.Prefix) == 0 || strings.TrimSpace(v.Prefix[0]) == "" {
			return errors.New("a rule needs a prefix")
		}
		v.Prefix = append(strings.Fields(v.Prefix[0]), v.Prefix[1:]...) // no program is named "git push"
		return oneOf(&v.Decision, "allow", "prompt", "forbidden")
	case *Matcher:
		_, err := v.Compile()
		return err
	case *HookGroup:
		if len(v.Hooks) == 0 {
			return errors.New(`an entry needs a list of "hooks"`)
		}
	case *Hook:
		return checkHook(v)
	case *[]string:
		if path == "EnabledTools" && len(*v) == 0 {
			*v = nil
		}
	case *string:
		if checkText := textChecks[path]; checkText != nil {
			return checkText(v)
		}
	case *int, *MiB, *Seconds:
		n := number(reflect.ValueOf(v).Elem())
		if (strings.HasPrefix(path, "Limits.") || strings.HasPrefix(path, "Keep.")) && (n <= 0 || n > 1e9) {
			return errors.New("a limit must be above 0 and at most 1000000000")
		}
	}
	return nil
}

var textChecks = map[string]func(*string) error{
	"Provider.BaseURL":             CheckBaseURL,
	"Security.AllowedEndpoints":    checkEndpoint,
	"Security.ReferenceSites":      checkSite,
	"Security.PackageRegistries":   checkSite,
	"FileSearch.Folders":           checkPath,
	"Security.BlacklistedPaths":    checkPath,
	"SubAgent.Roles.ToolAllowList": checkTool,
	"SubAgent.Roles.ToolDenyList":  checkTool,
	"EnabledTools":                 checkTool,
}

func oneOf(s *string, choices ...string) error {
	i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, strings.TrimSpace(*s)) })
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", *s, strings.Join(choices, ", "))
	}
	*s = choices[i]
	return nil
}

// CheckBaseURL validates a provider's address. It accepts one that was copied
// along with the path of the chat endpoint.
func CheckBaseURL(s *string) error {
	u, err := policy.ParseURL(*s)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return errors.New("the base URL must start with http:// or https://, like http://127.0.0.1:11434/v1")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return errors.New("the base URL may hold no password or query; a key belongs in the vault")
	}
	*s = strings.TrimSuffix(strings.TrimRight(u.String(), "/"), "/chat/completions")
	return nil
}

func checkEndpoint(s *string) error {
	host, port, err := net.SplitHostPort(strings.TrimSpace(*s))
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || host == "" {
		return fmt.Errorf("%q is not a host:port pair, like 127.0.0.1:8080", *s)
	}
	*s = net.JoinHostPort(strings.ToLower(host), port)
	return nil
}

func checkSite(s *string) error {
	address := strings.TrimSpace(*s)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := policy.ParseURL(address)
	if err != nil || u.Hostname() == "" || len(u.Path) > 1 || strings.Contains(u.Host, "*") {
		return fmt.Errorf("%q is not a host, like en.wikipedia.org", *s)
	}
	*s = policy.Host(u)
	return nil
}

func checkPath(s *string) error {
	*s = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(*s), "/**"), "/*")
	if *s == "" || strings.ContainsAny(*s, "*?") {
		return fmt.Errorf("%q is not a path; patterns are not supported, and a folder covers all below it", *s)
	}
	_, err := expand(*s, "/")
	return err
}
