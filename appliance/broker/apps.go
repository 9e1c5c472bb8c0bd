package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app"
	"github.com/factotum/factotum/appliance/app/kit"
	"github.com/factotum/factotum/appliance/app/manifest"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
)

// appHost is the broker as apps see it.
type appHost struct{ *Broker }

func (h appHost) Audit(e api.AuditEntry) error {
	e.Caller = api.ByApp
	return h.recordOnDisk(e)
}

func (h appHost) Schedule(change api.JobChange) (string, error) {
	entry := api.AuditEntry{Tool: "schedule", Summary: "Schedule " + change.Name, Verdict: api.Allow, Reasons: []string{"you granted it"}}
	if err := h.Audit(entry); err != nil {
		return "", err
	}
	job, err := h.jobs.Set(change, "")
	return job.ID, err
}

func (h appHost) Unschedule(job string) {
	_, _ = h.jobs.Command(job, api.RemoveJob) // the owner may have removed it
}

func (h appHost) DesignRules() string {
	rules, _ := h.files.Read(api.DesignFile) // `doctor` tells of a file that cannot be read
	return rules
}

func (b *Broker) openApps(o Options) {
	o.Apps.Host, o.Apps.Workspace = appHost{b}, b.workspace
	o.Apps.Backups = filepath.Join(b.files.backups, "apps")
	o.Apps.Registries = func() []string { return b.settings().Security.PackageRegistries }
	b.apps = app.New(o.Apps)
}

// Apps returns the owner's apps. The owner's changes go through the broker, which audits them.
func (b *Broker) Apps() *app.Apps { return b.apps }

// OnApp does something that only the owner can ask for.
func (b *Broker) OnApp(verb, name string, do func(*app.App) (summary string, err error)) error {
	a, err := b.apps.Find(name)
	if err != nil {
		return err
	}
	return b.ForOwner(api.AuditEntry{Tool: "apps " + verb, Summary: a.Name()}, func() (string, error) {
		summary, err := do(a)
		return a.Name() + ": " + summary, err
	})
}

// ImportApp adds an app from a folder, an archive or a repository, or one of the examples.
func (b *Broker) ImportApp(ctx context.Context, from api.AppImport) (made api.App, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	name, isExample := strings.CutPrefix(from.Source, api.Shipped)
	files := kit.Example(name)
	if isExample && files == nil {
		return made, api.NotFound("the examples are %s", strings.Join(kit.Examples(), ", "))
	}
	if !isExample {
		fetcher := b.fetcher(manifest.File)
		barred := fetcher.Barred
		fetcher.Loose = true
		fetcher.Barred = func(path string) bool { return filepath.Dir(path) != b.apps.Backups && barred(path) }
		folder, err := fetcher.Fetch(ctx, from.Source)
		if err != nil {
			return made, api.Conflict("the app cannot be imported: %s", b.WithoutKeys(err.Error()))
		}
		defer folder.Close()
		files, name = folder, folder.Name
	}
	err = b.ForOwner(api.AuditEntry{Tool: "apps import"}, func() (string, error) {
		a, err := b.apps.Import(ctx, files, cmp.Or(from.Name, name))
		if err == nil {
			made = a.Describe()
		}
		return "Import " + made.Name, err
	})
	return made, err
}

// undoInApps takes back what a task did to apps' data.
func (b *Broker) undoInApps(task string) (all api.AppUndo, err error) {
	for _, a := range b.apps.All() {
		undone, errApp := a.Undo(b.life, task)
		all.Rows, all.Left, err = all.Rows+undone.Rows, all.Left+undone.Left, errors.Join(err, errApp)
	}
	return all, err
}

// tryApps opens the apps that the model has changed and not tried, and shows
// it what came of that. It reports whether the model has more to do.
func (t *task) tryApps(ctx context.Context) (bool, error) {
	if changed, _ := t.draft.Changed(); !changed || t.is(halted) || !t.settings().Enables(api.CheckApp) {
		return false, nil // the review says what is wrong with a draft
	}
	_, unchecked := t.apps.Changed(t.id)
	if len(unchecked) == 0 {
		return false, nil
	}
	said := api.Said{By: api.ByBroker, Text: "[Factotum: before the review, what you changed was opened in a browser. These are not the owner's words. " +
		"Fix what is wrong and check it again; if nothing is, give your answer for the owner once more.]"}
	for _, name := range unchecked {
		args, _ := json.Marshal(map[string]string{"app": name}) // which always marshals
		result, err := t.newCall(api.ByBroker, api.Call{ID: journal.NewID("call"), Tool: api.CheckApp, Args: string(args)}).run(ctx)
		if err != nil && result.Text == "" {
			result.Text = err.Error()
		}
		said.Quotes = append(said.Quotes, api.Quote{Source: "the app " + name, Text: cmp.Or(result.Text, "Nothing came of it.")})
		if result.Picture != "" {
			said.Attachments = append(said.Attachments, api.Attachment{Path: "screenshot of " + name, Picture: result.Picture})
		}
	}
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	return true, t.conversation.Commit(conversation.Add(api.Step{Message: &said}))
}

// updateApps has the apps run what a task, or its undoing, has left in their folders.
func (b *Broker) updateApps(task, verb string, paths []string) error {
	if !slices.ContainsFunc(paths, func(path string) bool { return api.Within(strings.TrimSuffix(path, "/"), api.AppFolder) }) {
		return nil
	}
	known, _, _ := conversation.Tasks.Get(b.journal, task) // without it, the version has no title
	return b.apps.Sync(b.life, verb+cmp.Or(known.Title, task))
}

// byApp puts each app's name in the place of its paths.
func byApp(paths []string) (names []string) {
	for _, name := range paths {
		inside, _ := strings.CutPrefix(name, api.AppFolder+"/")
		if folder, _, ok := strings.Cut(inside, "/"); ok && inside != name {
			name = "the app " + app.NameOf(folder)
		}
		if inside != "" && (inside == name || !slices.Contains(names, name)) {
			names = append(names, name)
		}
	}
	if names == nil {
		return paths
	}
	return names
}
