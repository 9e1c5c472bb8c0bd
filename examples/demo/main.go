// Demo shows Factotum's main job with no key and no real model. All else is
// real: the binary, the broker, the sandbox, the review and the undo.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/factotum/factotum/examples/sales"
	"github.com/factotum/factotum/examples/scripted"
)

var (
	binary    = flag.String("binary", "bin/factotum", "the Factotum to run")
	inConsole = flag.Bool("console", false, "serve the console, instead of using the command line")
)

func main() {
	flag.Parse()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the command under way ends, and then this cleans up
	if err := demo(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo() error {
	home, err := os.MkdirTemp("", "factotum-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	workspace := filepath.Join(home, "agent_file_system", "workspace")
	orders, _ := sales.CSV(50_000)
	if err := errors.Join(
		os.Setenv("FACTOTUM_HOME", home), os.MkdirAll(workspace, 0o700), os.WriteFile(filepath.Join(workspace, "sales.csv"), orders, 0o600),
	); err != nil {
		return err
	}
	model := httptest.NewServer(scripted.Model(sales.Model))
	defer model.Close()
	defer exec.Command(*binary, "stop").Run() //nolint:errcheck // it would stop by itself

	fmt.Println("The model in this demo is scripted (examples/sales). Everything else is the real Factotum,")
	fmt.Println("in a throw-away home whose workspace holds sales.csv, with 50,000 made-up orders.")
	if err := show("provider", "set", "--base-url", model.URL, "--model", "scripted"); err != nil {
		return err
	}
	if *inConsole {
		fmt.Printf("\nOpen the link and say: %s\n", sales.Request)
		return show("serve", "--open")
	}
	return story(filepath.Join(workspace, "report.md"))
}

func story(report string) error {
	err := show("run", sales.Request)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 3 { // there was no terminal to ask at
		describe(report)
		var requests []byte
		if requests, err = exec.Command(*binary, "approvals", "list", "--json").Output(); err == nil {
			err = show("approvals", "allow", gjson.GetBytes(requests, "0.id").Str)
		}
	}
	if err != nil || !describe(report) {
		return err
	}
	if err := show("undo"); err != nil {
		return err
	}
	describe(report)
	return show("audit", "verify")
}

// describe shows the report, and says whether there is one.
func describe(report string) bool {
	text, err := os.ReadFile(report)
	if err != nil {
		fmt.Println("\n(The workspace has no report.md.)")
		return false
	}
	fmt.Printf("\n$ cat report.md\n%s", text)
	return true
}

func show(args ...string) error {
	fmt.Print("\n$ factotum")
	for _, arg := range args {
		if strings.Contains(arg, " ") {
			arg = `"` + arg + `"`
		}
		fmt.Print(" ", arg)
	}
	fmt.Println()
	cmd := exec.Command(*binary, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
