package terminal

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) execCommand() *cobra.Command {
	e := api.Exec{Stdin: true}
	cmd := &cobra.Command{
		Use:   "exec [flags] FILE|-c CODE [ARG...]",
		Short: "Run code in a sandbox, with no model",
		Long: `Run code in a sandbox as a task of its own, with no model.

The code sees a draft of the workspace, and its stdin, stdout, stderr and exit
status are this command's. If it changes files, the review asks as usual.
FILE may be - for stdin. All that follows FILE goes to the program.`,
		Example: `  factotum exec -c 'print(open("sales.csv").readline())'
  factotum exec --lang javascript -c 'console.log(6 * 7)'
  factotum exec --json totals.py --year 2026`,
	}
	cmd.RunE = a.connected(func(ctx context.Context, args []string) error {
		if err := load(&e, cmd.Flags().Changed("code"), args); err != nil {
			return err
		}
		p := &program{app: a}
		w := a.watch(p)
		w.stopOn = endings() // as they would end the program itself
		if err := w.run(ctx, func(ctx context.Context) api.Events { return a.client.Exec(ctx, e) }); err != nil {
			return err
		}
		if err := a.report(p.outcome(w), func() {}); err != nil {
			return err
		}
		return w.passOn()
	})
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&e.Code, "code", "c", "", "run this `CODE` instead of a file")
	wordFlag(cmd, &e.Language, "lang", "the language (default: by FILE's extension, else python)", api.Python, api.JavaScript, api.WASI, api.Shell)
	modeFlag(cmd, &e.Mode)
	return cmd
}

// load fills in the program and its arguments.
func load(e *api.Exec, inline bool, args []string) error {
	switch {
	case inline && e.Language == api.WASI:
		return api.BadInput("a WebAssembly module comes from a file, not from -c")
	case inline:
		e.Language, e.Args = cmp.Or(e.Language, api.Python), args
		return checkUTF8(e.Code)
	case len(args) == 0:
		return api.BadInput("there is nothing to run").WithHint("Give a FILE, or -c CODE")
	}
	e.Args = args[1:]
	file := os.Stdin
	if args[0] != "-" {
		var err error
		if file, err = os.Open(args[0]); err != nil {
			return api.BadInput("%v", err)
		}
		defer file.Close()
		e.Name = filepath.Base(args[0])
	}
	data, err := readAll(file)
	if err != nil {
		return api.BadInput("%v", err)
	}
	if e.Language = cmp.Or(e.Language, languageOf(args[0], data)); e.Language == api.WASI {
		e.Module = data
		return nil
	}
	e.Code = strings.TrimPrefix(string(data), "\ufeff")
	if e.Language == api.Shell && strings.Count(e.Code, "\r\n") == strings.Count(e.Code, "\n") {
		e.Code = strings.ReplaceAll(e.Code, "\r\n", "\n")
	}
	return checkUTF8(e.Code)
}

func languageOf(path string, content []byte) api.Language {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".js", ".mjs":
		return api.JavaScript
	case ".wasm":
		return api.WASI
	case ".sh":
		return api.Shell
	}
	if first, _, _ := bytes.Cut(content, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) && bytes.HasSuffix(bytes.TrimSpace(first), []byte("sh")) {
		return api.Shell
	}
	return api.Python
}

// passOn ends with the program's own exit status, if it has one.
func (w *watch) passOn() error {
	t := w.task
	if w.log.terminal {
		showApplied(w.log, t)
	}
	switch {
	case t.Status == api.Waiting:
		return exitWaiting
	case t.ExitCode != nil && *t.ExitCode != 0:
		return exit(*t.ExitCode)
	}
	for _, failure := range t.Failures {
		w.log.line(red, "factotum: %s", failure)
	}
	if t.ExitCode == nil || w.halted {
		return exitFailed
	}
	return nil
}

// program shows an exec task: the bytes that it prints, as they are.
type program struct {
	*app
	stdout, stderr bytes.Buffer // kept for --json
}

func (p *program) show(e api.Event) {
	switch o := e.Output; {
	case e.Step != nil && e.Step.Notice != nil:
		showNotice(p.log, *e.Step.Notice)
	case o == nil:
	case p.json && o.Stderr:
		p.stderr.Write(o.Data)
	case p.json:
		p.stdout.Write(o.Data)
	case o.Stderr:
		p.log.write(o.Data)
	default:
		p.out.write(o.Data)
	}
}

func (p *program) flush() {}

// execOutcome keeps the task's status apart from the code's.
type execOutcome struct {
	outcome
	ExitCode *int   `json:"exit_code"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
}

func (p *program) outcome(w *watch) execOutcome {
	return execOutcome{w.outcome(), w.task.ExitCode, p.stdout.String(), p.stderr.String()}
}
