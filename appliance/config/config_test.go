package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = `{
  "EnabledTools": ["read_file", "run_python"],
  "Security": {"BlacklistedPaths": ["~/.ssh", "/srv/private"], "ReferenceSites": ["example.org"]},
  "Tools": {
    "File": {"RequireApprovalOutsideWorkspace": false},
    "Shell": {"Policy": {"Rules": [{"prefix": ["git", "push"], "decision": "prompt", "justification": "Publishes"}]}}
  },
  "SubAgent": {"MaxDepth": 1, "Roles": [{"Name": "explorer", "ShellAccess": "ReadOnly"}]}
}`

func TestFilesAsPeopleSaveThemReadAsTheCleanOne(t *testing.T) {
	want, _, err := parse([]byte(clean))
	if err != nil || want.Tools.File.RequireApprovalOutsideWorkspace || want.Limits != Defaults().Limits || len(want.Security.BlacklistedPaths) != 2 {
		t.Fatalf("%+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n\r\n"),
		"UTF-16":       utf16,
		"comments":     "// mine\n" + strings.ReplaceAll(clean, "]", ", /* more */ ]") + " // end",
		"case":         strings.NewReplacer("Security", "security", "BlacklistedPaths", "blacklistedPATHS", "prompt", "Prompt", "read_file", "ReadFile").Replace(clean),
		"spellings":    strings.NewReplacer("example.org", "https://www.Example.org/", "/srv/private", "/srv/private/**", `"git", "push"`, "\"git\u00a0push \"").Replace(clean),
	} {
		if got, _, err := parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		`"Securty": {}`:                                                            "did you mean Security?",
		`"enabled_tools": []`:                                                      "did you mean EnabledTools?",
		`"Security": {"Blocked": []}`:                                              "unknown key Security.Blocked",
		`"BlacklistedPaths": ["/a"]`:                                               "belongs under Security",
		`"Security.BlacklistedPaths": []`:                                          "belongs under Security",
		`"Safety": {"BlacklistedPaths": []}`:                                       "belongs under Security",
		`"Tools": {"File": {"RequireApprovalOutsideWorkspac": false}}`:             "did you mean",
		`"Tools": {"Shell": {"Policy": {"Rules": [{"prefix": ["a"], "x": 1}]}}}`:   "unknown key",
		`"Tools": {"Shell": {"Policy": {"Rules": [{"prefix": ["a"]}]}}}`:           "not one of allow, prompt, forbidden",
		`"Security": {}, "security": {}`:                                           "set twice",
		`"Security": {"BlacklistedPaths": "/a"}`:                                   "must be a list",
		`"Security": {"BlacklistedPaths": ["*.pem"]}`:                              "patterns are not supported",
		`"Security": {"BlacklistedPaths": ["$NO_SUCH_VARIABLE/a"]}`:                "NO_SUCH_VARIABLE is not set",
		`"Security": {"AllowedEndpoints": ["localhost"]}`:                          "host:port",
		`"Provider": {"BaseURL": "https://example.org/v1?key=abc", "Model": "m" }`: "no password or query",
		`"Mode": "yolo"`:                                                           "not one of ask, full",
		`"Limits": {"RunSeconds": 0}`:                                              "above 0",
		`"Limits": {"TaskTokens": ""}`:                                             "whole number",
		`"Mode" "ask"`:                                                             "invalid character",
	} {
		_, _, err := parse([]byte("{\n" + text + "\n}"))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestOtherProgramsSettingsAreListedAsUnused(t *testing.T) {
	_, unused, err := parse([]byte(`{"Model": "m", "Providers": {}, "Hooks": {}, "Tools": {"Web": {}, "Shell": {"Timeout": 5}}}`))
	if want := []string{"Model", "Providers", "Hooks", "Tools.Web", "Tools.Shell.Timeout"}; err != nil || !slices.Equal(unused, want) {
		t.Fatalf("%q, %v", unused, err)
	}
}

func newStore(t *testing.T, text string) (*Store, Home) {
	home := Home(RealPath(t.TempDir()))
	if err := os.Mkdir(home.State(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(home.ConfigFile(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(home), home
}

func TestSetKeepsTheOwnersComments(t *testing.T) {
	store, home := newStore(t, "{\n  // careful\n  \"mode\": \"ask\", /* why */\n}")
	for key, value := range map[string]any{"Mode": "full", "Provider": Provider{BaseURL: "http://a.test/v1/", Model: "m"}} {
		if err := store.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(home.ConfigFile())
	got, err := store.Current()
	if err != nil || got.Mode != "full" || got.Provider.BaseURL != "http://a.test/v1" || !strings.Contains(string(text), "// careful") || !strings.Contains(string(text), "/* why */") {
		t.Fatalf("%v\n%s", err, text)
	}
}

func TestAFileThatOthersCouldHaveWrittenIsRefusedAndTheLastGoodOneHolds(t *testing.T) {
	for want, spoil := range map[string]func(file string) error{
		"written by other users": func(file string) error { return os.Chmod(file, 0o666) },
		"larger than":            func(file string) error { return os.Truncate(file, 2<<20) },
		"not a regular file":     func(file string) error { _ = os.Remove(file); return os.Mkdir(file, 0o700) },
		"symbolic link": func(file string) error {
			_ = os.Rename(file, file+".real")
			return os.Symlink(file+".real", file)
		},
	} {
		store, home := newStore(t, `{"Security": {"BlacklistedPaths": ["/srv/private"]}}`)
		if _, err := store.Current(); err != nil {
			t.Fatal(err)
		}
		if err := spoil(home.ConfigFile()); err != nil {
			t.Fatal(err)
		}
		for _, s := range []*Store{store, Open(home)} {
			if got, err := s.Current(); err == nil || !strings.Contains(err.Error(), want) || !got.Rules.Blacklist.Covers("/srv/private/a") {
				t.Errorf("%s: %v", want, err)
			}
		}
	}
}

func TestTheBlacklistStartsFilledAndFollowsLinks(t *testing.T) {
	user, elsewhere := RealPath(t.TempDir()), RealPath(t.TempDir())
	t.Setenv("HOME", user)
	if err := os.Symlink(elsewhere, filepath.Join(user, ".aws")); err != nil {
		t.Fatal(err)
	}
	store, home := newStore(t, "")
	got, _ := store.Current()
	for _, path := range []string{user + "/.netrc", user + "/.config/gh", elsewhere + "/credentials", home.State("vault.key"), home.ConfigFile()} {
		if !got.Rules.Blacklist.Covers(path) {
			t.Errorf("%s is not covered", path)
		}
	}
	if got.Rules.Blacklist.Covers(user+"/Documents") || got.Rules.Blacklist.Covers(home.Workspace()) {
		t.Error("ordinary folders are covered")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte(`{"x": [{"y": null}], "Limits": {"RunSeconds": 1e3}} // c`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, _, err := parse(data); err == nil && (s.Limits.TaskActions <= 0 || s.Mode != "ask" && s.Mode != "full") {
			t.Fatalf("accepted %+v", s)
		}
	})
}
