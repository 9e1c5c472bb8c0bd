// Package terminal is Factotum's command line. Every command is a client of
// the broker.
package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

// Options are what the commands need from the rest of the program.
type Options struct {
	Version string
	// Connect returns a client whose transport starts a broker if none answers.
	Connect func() (*api.Client, error)
	// Serve runs the appliance until ctx ends. It calls ready once it listens.
	Serve func(ctx context.Context, listen, appsListen string, ready func(link string)) error
	// Prepare makes a part of the cache, and returns its folder.
	Prepare func(ctx context.Context, part Part, progress func(string)) (string, error)
	Service Service
	Backups Backups
}

// exit is an error that ends the program with a status and no further words.
type exit int

const (
	exitFailed  exit = 1
	exitUsage   exit = 2
	exitWaiting exit = 3
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// app is what the commands share.
type app struct {
	Options
	client   *api.Client
	in       io.Reader
	out, log *screen // stdout and stderr
	// notify is signal.NotifyContext, or what stands for it when another process has the signals.
	notify func(context.Context, ...os.Signal) (context.Context, context.CancelFunc)
	json   bool
}

// Main runs the command that args name, without the program's own name, and
// returns its exit status.
func Main(args []string, options Options) int {
	a := &app{Options: options, out: newScreen(os.Stdout), log: newScreen(os.Stderr), in: os.Stdin, notify: signal.NotifyContext}
	return a.execute(args)
}

func (a *app) execute(args []string) int {
	defer spinner.stop()
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteC()
	status := a.status(err)
	if _, said := errors.AsType[exit](err); err != nil && !said && !parsed {
		a.log.line(faint, "See `%s --help`.", cmd.CommandPath())
		return int(exitUsage)
	}
	return status
}

// status reports how a command ended, and returns its exit status.
func (a *app) status(err error) int {
	if status, said := errors.AsType[exit](err); said || err == nil {
		return int(status)
	}
	a.log.text(red, "factotum: "+err.Error()+"\n")
	if hasStatus(err, http.StatusBadRequest) {
		return int(exitUsage)
	}
	return int(exitFailed)
}

func hasStatus(err error, status int) bool {
	failure, ok := errors.AsType[*api.Error](err)
	return ok && failure.Status == status
}

func (a *app) root() *cobra.Command {
	root := a.rootOf(
		a.serveCommand(), a.loginCommand(), a.accessCommand(), a.stopCommand(), a.chatCommand(), a.runCommand(), a.execCommand(),
		a.approvalsCommand(), a.tasksCommand(), a.undoCommand(), a.providerCommand(), a.resetCommand(), a.importCommand(),
		a.memoryCommand(), a.policyCommand(), a.trustCommand(), a.folderCommand(), a.hostCommand(), a.hostDesktopCommand(), a.screensCommand(), a.connectCommand(), a.disconnectCommand(),
		a.backupCommand(), a.restoreCommand(), a.prepareCommand(), a.serviceCommand(), a.loginsCommand(), a.appsCommand(), a.messengerCommand(),
		a.searchCommand(), a.filesCommand(), a.docCommand(), a.skillsCommand(), a.mcpCommand(), a.scheduleCommand(), a.noticesCommand(), a.spendingCommand(), a.grantsCommand(), a.auditCommand(), a.doctorCommand(), a.versionCommand(),
	)
	tightenBuiltins(root)
	a.completeNames(root)
	return root
}

func (a *app) rootOf(commands ...*cobra.Command) *cobra.Command {
	root := group(&cobra.Command{
		Use:   "factotum",
		Short: "A personal agent that stays safe when its model is fooled",
		Long: `Factotum is a personal agent that stays safe when its model is fooled.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 waiting for you.`,
		Example: `  factotum provider set ollama --model qwen3
  factotum run "Total sales.csv by region, as report.md"
  factotum chat
  factotum serve --open`,
		Version:       a.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}, commands...)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON on stdout")
	return root
}

// tightenBuiltins makes cobra's own commands treat wrong usage as ours do.
func tightenBuiltins(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			group(cmd).Example = "  source <(factotum completion bash)"
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				topic, rest, _ := root.Find(args)
				return knownCommand(topic, rest)
			}
		}
	}
}

// group makes a command that does nothing but hold others.
func group(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.Args, cmd.SuggestionsMinimumDistance = knownCommand, 2
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cmd.SetOut(os.Stderr)
		cmd.HelpFunc()(cmd, nil)
		return exitUsage
	}
	return cmd
}

func knownCommand(cmd *cobra.Command, rest []string) error {
	if len(rest) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(rest[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q. Did you mean %s?", rest[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", rest[0])
}

// slow are the commands that may work for long before they print anything.
var slow = []string{
	"factotum import craftbot", "factotum doctor", "factotum memory distill", "factotum memory forget", "factotum audit verify",
	"factotum provider test", "factotum provider models", "factotum undo", "factotum search test", "factotum files search",
	"factotum doc read", "factotum doc convert",
}

// connected gives a command its client before it runs.
func (a *app) connected(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if a.client, err = a.Connect(); err != nil {
			return err
		}
		if slices.Contains(slow, cmd.CommandPath()) {
			spinner.start(a.log, "Working", time.Now())
		}
		return run(cmd.Context(), args)
	}
}

// report prints a command's result: value as JSON, or else what words prints.
func (a *app) report(value any, words func()) error {
	if a.json {
		a.out.json(value)
	} else {
		words()
	}
	return a.out.err
}

// list prints items as a JSON array or as a table.
func list[T any](a *app, items []T, none string, head []string, row func(T) []string) error {
	return a.report(orEmpty(items), func() {
		if len(items) == 0 {
			a.log.line(faint, "%s", none)
			return
		}
		rows := [][]string{head}
		for _, item := range items {
			rows = append(rows, row(item))
		}
		a.out.table(rows)
	})
}

// orEmpty keeps a list from becoming null in JSON.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
