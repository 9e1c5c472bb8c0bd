// Package doctor checks each part of Factotum by using it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/browser"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/connector"
	"github.com/factotum/factotum/appliance/vault"
	"github.com/factotum/factotum/sandbox/confine"
	"github.com/factotum/factotum/sandbox/container"
)

// Doctor holds the parts to check.
type Doctor struct {
	Home     config.Home
	Config   *config.Store
	Vault    *vault.Vault
	Broker   *broker.Broker
	Pool     *container.Pool
	Accounts *connector.Accounts
	Browsers *browser.Browsers
	// Chats checks those that are paired.
	Chats   func() []api.Check
	Backups func() api.Backups
	// Client reaches the broker as a command does.
	Client *api.Client
}

// Check runs every check.
func (d Doctor) Check(ctx context.Context) []api.Check {
	return slices.Concat([]api.Check{
		d.settings(), d.trust(), d.vault(), d.audit(), d.agentFiles(), d.workspace(), d.disk(), backups(d.Backups()), confinement(),
		d.run(ctx, api.Python, "import sys; print('CPython', sys.version.split()[0])", needsNPM),
		d.run(ctx, api.JavaScript, "console.log('Quick' + 'JS')", needsNPM),
		d.shell(ctx), d.browser(ctx), d.documents(ctx), d.memory(ctx), d.apps(ctx), d.reviews(ctx), d.schedule(ctx),
		d.provider(ctx),
	}, d.accounts(ctx), d.Chats())
}

func verdict(name, detail string, err error, fix string) api.Check {
	if err != nil {
		return api.Check{Name: name, Health: api.Broken, Detail: strings.ReplaceAll(err.Error(), "\n", "; "), Fix: fix}
	}
	return api.Check{Name: name, Health: api.Healthy, Detail: detail}
}

func (d Doctor) settings() api.Check {
	settings, err := d.Config.Current()
	detail := fmt.Sprintf("%s, in %s mode", d.Home.ConfigFile(), settings.Mode)
	if len(settings.Unused) > 0 {
		detail += "; unused keys: " + strings.Join(settings.Unused, ", ")
	}
	return verdict("settings", detail, err, "correct the file; until then the last good settings hold and no new task starts")
}

func (d Doctor) trust() api.Check {
	t, err := d.Broker.Trust()
	detail := fmt.Sprintf("hooks in force: %d", t.Hooks)
	if len(t.Unused) > 0 {
		detail += "; unused keys: " + strings.Join(t.Unused, ", ")
	}
	if t.Waiting {
		return api.Check{
			Name: "trust", Health: api.Degraded, Fix: "see them with `factotum trust`",
			Detail: "changes to the workspace's settings or the hooks wait for your trust; " + detail,
		}
	}
	return verdict("trust", "nothing waits; "+detail, err, "correct the file; until then what you last trusted stays in force")
}

func (d Doctor) vault() api.Check {
	_, err := vault.Open(d.Home.State())
	return verdict("vault", "its key is in "+string(d.Vault.Source()), err, "restore the file, or the next start will fail")
}

func (d Doctor) audit() api.Check {
	var err error
	report := d.Broker.VerifyAudit()
	if !report.Intact {
		err = errors.New(report.Problem)
	}
	return verdict("audit log", fmt.Sprintf("the chain is intact (%d entries)", report.Entries), err,
		"something else has written to the state folder; find out what before you trust this home")
}

func (d Doctor) workspace() api.Check {
	dir := d.Home.Workspace()
	f, err := os.CreateTemp(dir, ".doctor")
	if errors.Is(err, fs.ErrNotExist) {
		return verdict("workspace", "", fmt.Errorf("%s is missing", dir), "put the folder back, or make an empty one")
	}
	if err == nil {
		_, err = f.WriteString("written")
		err = errors.Join(err, f.Close(), os.Remove(f.Name()))
	}
	return verdict("workspace", dir, err, "make the folder writable, or free some space")
}

func confinement() api.Check {
	detail, complete := confine.Describe()
	if !complete {
		return api.Check{
			Name: "confinement", Health: api.Degraded, Detail: detail,
			Fix: "WebAssembly still isolates code; for a second wall, use Linux with Landlock enabled",
		}
	}
	return verdict("confinement", detail, nil, "")
}

const needsNPM = "run `factotum prepare runtimes`; without the Debian package, that needs npm"

func (d Doctor) run(ctx context.Context, language api.Language, code, fix string) api.Check {
	if settings, err := d.Config.Current(); err != nil {
		return api.Check{Name: string(language), Health: api.Degraded, Detail: "not tried, as the settings have a mistake"}
	} else if !settings.Enables("run_" + string(language)) {
		return verdict(string(language), "not tried, as EnabledTools turns it off", nil, "")
	}
	began := time.Now()
	var output []byte
	var task api.Task
	var err error
	refused := false
	for event, failure := range d.Client.Exec(ctx, api.Exec{Language: language, Code: code, Name: api.DoctorTask}) {
		switch err = failure; {
		case event.Task != nil:
			task = *event.Task
		case event.Step != nil && event.Step.Result != nil:
			refused = event.Step.Result.Outcome == api.Refused
		case event.Output != nil:
			output = append(output, event.Output.Data...)
		}
	}
	if err == nil && task.Status == api.Waiting {
		task.Failures, refused = []string{"it asks for approval"}, true
		_, err = d.Client.Abort(ctx, task.ID)
	}
	if err == nil && refused {
		return api.Check{Name: string(language), Health: api.Degraded, Detail: "a rule or hook kept it from being tried: " + strings.Join(task.Failures, "; ")}
	}
	if err == nil && task.Status != api.Done {
		err = errors.New(strings.Join(task.Failures, "; "))
	}
	detail := fmt.Sprintf("%s ran in %v", strings.TrimSpace(string(output)), time.Since(began).Round(time.Millisecond))
	return verdict(string(language), detail, err, fix)
}

func (d Doctor) provider(ctx context.Context) api.Check {
	if d.Broker.Setup().Provider == nil {
		return api.Check{Name: "provider", Health: api.Degraded, Detail: "no model is set up, so only `exec` works", Fix: "run `factotum provider set`"}
	}
	check := d.Broker.TestProvider(ctx)
	if check.Health == api.Broken && check.Fix == "" {
		check.Fix = "see that it runs at the address in `factotum provider show`, or correct that with `factotum provider set`"
	}
	return check
}
