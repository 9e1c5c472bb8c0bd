package api

import "context"

// The agent's files.
const (
	SoulFile        = "SOUL.md"
	UserFile        = "USER.md"
	ManualFile      = "AGENT.md"
	FormatFile      = "FORMAT.md"
	DesignFile      = "GLOBAL_LIVING_UI.md"
	ProactiveFile   = "PROACTIVE.md"
	MemoryFile      = "MEMORY.md"
	EventFile       = "EVENT.md"
	UnprocessedFile = "EVENT_UNPROCESSED.md"
	TasksFile       = "TASK_HISTORY.md"
	TalkFile        = "CONVERSATION_HISTORY.md"
	MissionTemplate = "MISSION_INDEX_TEMPLATE.md"
)

// ArchiveFolder lies beside the agent's files, and holds the older events.
const ArchiveFolder = "archive"

var (
	// OwnerFiles hold only what the owner wrote or approved.
	OwnerFiles = []string{SoulFile, UserFile, ManualFile, FormatFile, DesignFile, ProactiveFile}
	// Records are the files that no tool may write.
	Records = []string{MemoryFile, EventFile, UnprocessedFile, TasksFile, TalkFile, MissionTemplate}
)

// Persona is the part of the owner's files that is in every prompt.
type Persona struct {
	Soul   string  `json:"soul,omitempty"`
	User   string  `json:"user,omitempty"`
	Topics []Topic `json:"topics,omitempty"`
}

// Topic is a section of AGENT.md.
type Topic struct {
	Title string `json:"title"`
	Line  int    `json:"line"`
}

// Recalled is what a task is told of earlier work when it starts.
type Recalled struct {
	Memories []Memory `json:"memories,omitempty"`
	// Missions are the names of the latest missions, and Others counts the rest.
	Missions []string `json:"missions,omitempty"`
	Others   int      `json:"others,omitempty"`
}

// Reset is the result of putting the templates back.
type Reset struct {
	Backup string `json:"backup"` // the folder that holds the files as they were
}

// Import says what became of each thing that an import found.
type Import struct {
	Imported  []ImportItem `json:"imported"`
	Unchanged []ImportItem `json:"unchanged"`
	Skipped   []ImportItem `json:"skipped"`
}

// ImportItem is a file, a folder or a key, and what there is to say about it.
type ImportItem struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
}

// Reset puts the twelve templates back, after a backup.
func (c *Client) Reset(ctx context.Context) (Reset, error) {
	return post[Reset](ctx, c.wire, "/api/reset", nil)
}

// ImportCraftBot brings over what the CraftBot at an absolute path holds.
func (c *Client) ImportCraftBot(ctx context.Context, dir string) (Import, error) {
	return post[Import](ctx, c.wire, "/api/import/craftbot", dir)
}
