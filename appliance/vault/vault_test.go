package vault

import (
	"bytes"
	"encoding/base64"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"filippo.io/age"
	"github.com/zalando/go-keyring"
	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	keyring.MockInit()
}

const key = "k3y/with+odd=chars-0123456789"

func open(t *testing.T, dir string) *Vault {
	t.Helper()
	v, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func withKey(t *testing.T, dir string) *Vault {
	v := open(t, dir)
	if err := v.Set("name", key); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestEachSourceReopensTheVaultAndALostKeyIsNeverReplaced(t *testing.T) {
	for source, prepare := range map[Source]func(t *testing.T) (lose func(dir string)){
		File: func(t *testing.T) func(string) {
			t.Setenv("SSH_CONNECTION", "remote")
			return func(dir string) { _ = os.Remove(filepath.Join(dir, "vault.key")) }
		},
		Keyring: func(t *testing.T) func(string) {
			t.Setenv("SSH_CONNECTION", "")
			for _, name := range []string{"DBUS_SESSION_BUS_ADDRESS", "XDG_CURRENT_DESKTOP", "TERM_PROGRAM"} {
				t.Setenv(name, "set")
			}
			return func(string) { _ = keyring.DeleteAll(keyringService) }
		},
		SystemdCredential: func(t *testing.T) func(string) {
			identity, _ := age.GenerateX25519Identity()
			file := filepath.Join(t.TempDir(), credentialName)
			t.Setenv("CREDENTIALS_DIRECTORY", filepath.Dir(file))
			_ = os.WriteFile(file, []byte(identity.String()+"\n"), 0o400)
			return func(string) { _ = os.Remove(file) }
		},
	} {
		t.Run(string(source), func(t *testing.T) {
			lose, dir := prepare(t), t.TempDir()
			derived := withKey(t, dir).Derive("a")
			v := open(t, dir)
			if v.Source() != source || v.Get("name") != key || !bytes.Equal(v.Derive("a"), derived) || bytes.Equal(v.Derive("b"), derived) {
				t.Fatalf("from %s: %q", v.Source(), v.Get("name"))
			}
			sealed, _ := os.ReadFile(v.file)
			lose(dir)
			_, err := Open(dir)
			if after, _ := os.ReadFile(v.file); err == nil || !bytes.Equal(sealed, after) || bytes.Contains(sealed, []byte(key)) {
				t.Fatalf("with its key lost: %v", err)
			}
		})
	}
}

func TestAKeyIsRemovedHoweverItIsEncodedOrSplit(t *testing.T) {
	v := withKey(t, t.TempDir())
	encodings := []func([]byte) string{func(b []byte) string { return string(b) }, base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString}
	rapid.Check(t, func(t *rapid.T) {
		around := rapid.SliceOfN(rapid.SampledFrom([]byte("k3y/ \n")), 0, 9)
		encode := encodings[rapid.IntRange(0, 2).Draw(t, "encoding")]
		text := []byte(encode(slices.Concat(around.Draw(t, "before"), []byte(key), around.Draw(t, "after"))))
		var streamed bytes.Buffer
		w := v.Scrubbing(&streamed)
		for piece := range slices.Chunk(text, rapid.IntRange(1, 50).Draw(t, "piece")) {
			_, _ = w.Write(piece)
		}
		_ = w.Close()
		whole := v.Scrub(text)
		if !bytes.Contains(whole, []byte(Removed)) || streamed.String() != string(whole) || v.ScrubString(string(text)) != string(whole) {
			t.Fatalf("%q became %q at once, and %q in pieces", text, whole, streamed.Bytes())
		}
	})
}

func TestAReplacedKeyIsStillRemovedAndAPlaceholderIsNot(t *testing.T) {
	dir := t.TempDir()
	if err := withKey(t, dir).Set("name", "ollama"); err != nil {
		t.Fatal(err)
	}
	if got := open(t, dir).ScrubString("ollama " + key); got != "ollama "+Removed {
		t.Fatal(got)
	}
}

func TestPastedKeysAreCaughtAndOrdinaryWordsKept(t *testing.T) {
	v, body := open(t, t.TempDir()), strings.Repeat("aB3", 14)
	for _, pasted := range []string{
		"sk-proj-" + body, "sk-ant-api03-" + body, "xai-" + body, "AIza" + body, "github_pat_" + body, "xoxb-1-" + body,
		"AKIA" + strings.Repeat("A1", 8), "-----BEGIN OPENSSH PRIVATE KEY-----\n" + body + "\n-----END OPENSSH PRIVATE KEY-----",
	} {
		if got := v.ScrubPasted("use KEY=" + pasted + ", please"); got != "use KEY="+Removed+", please" {
			t.Error(got)
		}
	}
	for _, words := range []string{"see sk-learn-notes-from-the-workshop", "task-" + body, "commit " + strings.Repeat("4f", 20)} {
		if got := v.ScrubPasted(words); got != words {
			t.Error(got)
		}
	}
}
