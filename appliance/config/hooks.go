package config

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// Events mirrors the "hooks" of a hooks.json.
type Events struct {
	SessionStart, PreToolUse, PermissionRequest, PostToolUse, Stop []HookGroup
}

// HookGroup holds the hooks for the tools that match.
type HookGroup struct {
	Matcher Matcher
	Hooks   []Hook
}

// Hook is one command.
type Hook struct {
	Type    string
	Command string
	Timeout Seconds
}

// Matcher is a regular expression, to be found in a tool's name.
type Matcher string

// Compile reads m as DotCraft does, without regard to letter case.
func (m Matcher) Compile() (*regexp.Regexp, error) {
	if m == "*" {
		m = ""
	}
	if _, err := regexp.Compile(string(m)); err != nil {
		return nil, err
	}
	return regexp.Compile("(?i)" + string(m))
}

// ParseHooks returns the hooks in a hooks.json, and the keys that it leaves unused.
func ParseHooks(data []byte) (Events, []string, error) {
	var file struct{ Hooks Events }
	unused, err := decodeInto(&file, data)
	return file.Hooks, unused, err
}

func checkHook(h *Hook) error {
	const standard, longest = 30, 3600
	switch {
	case h.Type != "" && !strings.EqualFold(strings.TrimSpace(h.Type), "command"):
		return fmt.Errorf(`the type is %q, and only "command" is supported`, h.Type)
	case strings.TrimSpace(h.Command) == "":
		return errors.New("a hook needs a command")
	case len(h.Command) > 8<<10:
		return errors.New("the command is over 8 KiB; put it in a script")
	case h.Timeout < 0 || h.Timeout > longest:
		return fmt.Errorf("the timeout is in seconds, and at most %d", longest)
	case h.Timeout == 0:
		h.Timeout = standard
	}
	return nil
}

func isEvent(key string) bool {
	_, is := reflect.TypeFor[Events]().FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, key) })
	return is
}
