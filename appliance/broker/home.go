package broker

import (
	"slices"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/home"
	"github.com/factotum/factotum/appliance/home/craftbot"
	"github.com/factotum/factotum/internal/amount"
)

// agentFiles is the broker's hold on the agent's markdown files.
type agentFiles struct {
	home.Folder
	scribe          *home.Scribe
	recall          func(message string) []api.Memory
	backups, ledger string
	// replacing lets one reset, import or forgetting run at a time.
	replacing sync.Mutex
}

func (b *Broker) openFiles(o Options) error {
	b.files = &agentFiles{
		Folder: home.Folder(o.Home.AgentFiles()), recall: o.Memory.Recall,
		backups: o.Home.State("backups"), ledger: o.Home.State("imported"),
	}
	err := b.files.Seed()
	b.files.scribe = home.NewScribe(b.files.Folder, b.journal, b.vault.ScrubPasted)
	return err
}

// persona returns the owner's files as a prompt may hold them.
func (b *Broker) persona() (api.Persona, error) {
	p, err := b.files.Persona()
	p.Soul, p.User = b.vault.ScrubPasted(p.Soul), b.vault.ScrubPasted(p.User)
	for i := range p.Topics {
		p.Topics[i].Title = b.vault.ScrubPasted(p.Topics[i].Title)
	}
	return p, err
}

// recall records, once, what the task is told of earlier work. Being a step, it
// stays the same from one request to the next.
func (t *task) recall() error {
	message := conversation.Read(t.conversation, (*conversation.State).Unread)
	if message == nil || t.is(func(s *conversation.State) bool {
		return slices.ContainsFunc(s.Steps, func(step api.Step) bool { return step.Task == t.id && step.Recalled != nil })
	}) {
		return nil
	}
	var recalled api.Recalled
	recalled.Missions, recalled.Others = home.Missions(t.draft)
	recalled.Missions = t.briefs(recalled.Missions)
	memories := t.files.recall(message.Text)
	for i := range memories {
		memories[i].Text = t.vault.ScrubPasted(memories[i].Text)
	}
	return t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
		recalled.Memories = slices.DeleteFunc(memories, func(m api.Memory) bool { return !m.Trusted || inSight(s.Steps, m) })
		return []api.Step{{Recalled: &recalled}}, nil
	})
}

// inSight reports whether a conversation shows the model a memory's words already.
func inSight(steps []api.Step, m api.Memory) bool {
	return slices.ContainsFunc(steps, func(step api.Step) bool {
		if step.Recalled != nil {
			return slices.ContainsFunc(step.Recalled.Memories, func(other api.Memory) bool { return other.Text == m.Text && other.Outdated == m.Outdated })
		}
		return step.Message != nil && step.Message.Text == m.Text && m.Outdated == ""
	})
}

// Reset puts the twelve templates back, after a backup.
func (b *Broker) Reset() (reset api.Reset, err error) {
	b.files.replacing.Lock()
	defer b.files.replacing.Unlock()
	err = b.ForOwner(api.AuditEntry{Tool: "reset"}, func() (string, error) {
		err := b.memories.distiller.Overtake(func() error {
			return b.files.scribe.Pause(func() (err error) {
				reset.Backup, err = b.files.Reset(b.files.backups)
				return err
			})
		})
		if err == nil {
			err = craftbot.Forget(b.files.ledger)
		}
		return "Reset the agent's files, with a backup in " + reset.Backup, err
	})
	return reset, err
}

// ImportCraftBot brings over the files and keys of the CraftBot in a folder.
func (b *Broker) ImportCraftBot(dir string) (report api.Import, err error) {
	b.files.replacing.Lock()
	defer b.files.replacing.Unlock()
	err = b.ForOwner(api.AuditEntry{Tool: "import craftbot"}, func() (_ string, err error) {
		report, err = craftbot.Import(dir, craftbot.Target{
			Files: b.files.Folder, Scribe: b.files.scribe, Workspace: b.workspace.Root(), Ledger: b.files.ledger,
			Provider: b.provider, Skills: b.skills, MCP: b.MCPSettings(), SetJob: b.SetJob,
			Scrub: b.vault.ScrubPasted, Blacklisted: b.settings().Rules.Blacklist.Covers,
		})
		return "Import " + amount.Of(len(report.Imported), "item") + " from " + dir, err
	})
	return report, err
}
