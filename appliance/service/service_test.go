package service

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

var awkward = Job{Command: []string{`/opt/a "b" <c> & 100%/factotum`, "serve"}, Env: map[string]string{"FACTOTUM_HOME": "/home/é\nExecStartPre=/x $y %h\\"}}

func TestAPropertyListCarriesAnyPath(t *testing.T) {
	text, err := launchd("/Users/a&b", 501).describe(awkward)
	if err != nil {
		t.Fatal(err)
	}
	read := exec.Command("python3", "-c", "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))")
	read.Stdin = bytes.NewReader(text)
	out, err := read.Output()
	var got struct {
		Command []string          `json:"ProgramArguments"`
		Env     map[string]string `json:"EnvironmentVariables"`
	}
	if err != nil || json.Unmarshal(out, &got) != nil || !reflect.DeepEqual(Job(got), awkward) {
		t.Fatalf("%v: %s\nfrom %s", err, out, text)
	}
}

func TestAUnitCarriesAnyPath(t *testing.T) {
	text, err := systemd("/c").describe(awkward)
	want := `ExecStart="/opt/a \"b\" <c> & 100%%/factotum" "serve" ` + "\n" + `Environment="FACTOTUM_HOME=/home/é\nExecStartPre=/x $y %%h\\"` + "\n"
	if err != nil || !strings.Contains(string(text), want) {
		t.Fatalf("%v:\n%s", err, text)
	}
}
