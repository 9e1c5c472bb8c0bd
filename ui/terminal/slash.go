package terminal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/shell"

	"github.com/factotum/factotum/appliance/api"
)

// slash is a command within a chat.
type slash struct {
	name, takes, does string
	run               func(ctx context.Context, rest string) error
}

func (c *chat) slashes() []slash {
	return []slash{
		{"/help", "", "List these commands", c.help},
		{"/clear", "", "Start a new conversation", func(context.Context, string) error {
			c.next = api.Message{}
			c.log.line(faint, "Your next message starts a new conversation.")
			return nil
		}},
		{"/attach", "FILE", "Attach a file to your next message", c.attachNext},
		{"/mode", "ask|full", "Ask before acting, or give full access", c.setMode},
		{"/undo", "", "Take back this conversation's latest changes", c.undo},
		c.alias("/approvals", "approvals", "list", "See and answer what waits"),
		c.alias("/provider", "provider", "show", "See or change the model"),
		c.alias("/cred", "connect", "list", "See or add the logins that tasks can use"),
		c.alias("/mcp", "mcp", "list", "See the settings of MCP servers"),
		c.alias("/skill", "skills", "list", "See, add and review skills"),
		{"/reset", "", "Put the agent's files back as they were at first", func(context.Context, string) error { return c.aside("reset") }},
		{"/exit", "", "Leave", func(context.Context, string) error {
			c.over = true
			return nil
		}},
	}
}

// alias stands for one of the program's commands, with a default verb.
func (c *chat) alias(name, command, verb, does string) slash {
	return slash{name, "[…]", does + ", as `factotum " + command + "` does", func(_ context.Context, rest string) error {
		return c.aside(append([]string{command}, strings.Fields(cmp.Or(rest, verb))...)...)
	}}
}

// aside runs one of the program's commands, which reports for itself.
func (c *chat) aside(args ...string) error {
	if status := (&app{Options: c.Options, in: c.in, out: c.out, log: c.log, notify: c.notify}).execute(args); status != 0 {
		return exit(status)
	}
	return nil
}

// command runs a text if it is a command. Skills are the broker's to load, and a path is no command.
func (c *chat) command(ctx context.Context, text string) (handled bool, err error) {
	name := strings.Fields(text)[0]
	rest := strings.TrimSpace(text[len(name):])
	if name = strings.ToLower(name); !strings.HasPrefix(name, "/") || strings.ContainsAny(name[1:], "/.") {
		return false, nil
	}
	all := c.withSkills(ctx)
	switch i := slices.IndexFunc(all, func(s slash) bool { return s.name == name }); {
	case i < 0:
		return true, api.BadInput("there is no command %s, so nothing was sent", name).WithHint("See /help")
	case all[i].run == nil:
		return false, nil
	default:
		return true, all[i].run(ctx, rest)
	}
}

func (c *chat) withSkills(ctx context.Context) []slash {
	all := c.slashes()
	skills, _ := c.client.Skills(ctx) // the next message says so, if the broker is gone
	for _, s := range skills {
		if s.Active && s.Invocable {
			all = append(all, slash{name: "/" + s.Name, takes: s.ArgumentHint, does: fmt.Sprintf("%.70s", s.Description)})
		}
	}
	return all
}

// complete extends a command's name as far as all that it could be agree.
func (c *chat) complete(ctx context.Context, line string) string {
	if !strings.HasPrefix(line, "/") {
		return line
	}
	shared := ""
	for _, s := range c.withSkills(ctx) {
		if name := s.name + " "; strings.HasPrefix(name, line) {
			for shared = cmp.Or(shared, name); !strings.HasPrefix(name, shared) || !utf8.ValidString(shared); {
				shared = shared[:len(shared)-1]
			}
		}
	}
	return cmp.Or(shared, line)
}

func (c *chat) help(ctx context.Context, _ string) error {
	var rows [][]string
	for _, s := range c.withSkills(ctx) {
		rows = append(rows, []string{s.name + " " + s.takes, s.does})
	}
	c.log.table(rows)
	return nil
}

func (c *chat) undo(ctx context.Context, _ string) error {
	const most = 1000
	tasks, err := c.client.Tasks(ctx, most)
	for _, t := range tasks {
		if t.Conversation == c.next.Conversation && len(t.Applied) > 0 && !t.Undone {
			return c.aside("undo", t.ID)
		}
	}
	return cmp.Or[error](err, api.Conflict("this conversation has no changes to take back").WithHint("See `factotum tasks list`"))
}

func (c *chat) attachNext(ctx context.Context, name string) error {
	// A terminal quotes or escapes the path of a file that is dropped on it.
	if words, err := shell.Fields(name, nil); err == nil && len(words) == 1 {
		name = words[0]
	}
	paths, err := c.attach(ctx, []string{name})
	if c.next.Files = append(c.next.Files, paths...); err == nil {
		c.log.line(faint, "%s goes with your next message.", paths[0])
	}
	return err
}

func (c *chat) setMode(_ context.Context, mode string) error {
	err := oneOf[api.Mode]{&c.next.Mode, words([]api.Mode{api.AskMode, api.FullAccess})}.Set(strings.ToLower(mode))
	if err == nil {
		c.log.line(faint, "The mode is %s from your next message.", c.next.Mode)
	}
	return err
}
