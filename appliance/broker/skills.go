package broker

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/skill"
	"github.com/factotum/factotum/appliance/source"
	"github.com/factotum/factotum/internal/lazy"
)

// Skills returns the owner's skills. Changes go through the broker, which audits them.
func (b *Broker) Skills() *skill.Store { return b.skills }

// OfferSkill copies a skill, to wait for its review.
func (b *Broker) OfferSkill(ctx context.Context, given string) (offered api.Skill, err error) {
	if name, ok := strings.CutPrefix(given, api.Shipped); ok {
		err = b.ForOwner(api.AuditEntry{Tool: "skills add"}, func() (_ string, err error) {
			offered, err = b.skills.Restore(name)
			return "Bring back the skill " + name, err
		})
		return offered, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	folder, err := b.fetcher(skill.Manual).Fetch(ctx, given)
	var p skill.Package
	if err == nil {
		defer folder.Close()
		p, err = skill.Read(folder, folder.Name, folder.Pinned, b.vault.ScrubPasted)
	}
	if err != nil {
		return offered, api.Conflict("the skill cannot be added: %s", b.vault.ScrubPasted(err.Error()))
	}
	return b.skills.Offer(p)
}

// fetcher fetches what the owner names, as a folder that holds a file.
func (b *Broker) fetcher(marker string) source.Fetcher {
	return source.Fetcher{
		Marker: marker, Client: &http.Client{Transport: b.provider.Transport}, Authorize: b.accounts.Authorize,
		Barred: func(path string) bool { return b.settings().Rules.Blacklist.Covers(config.RealPath(path)) },
	}
}

// ActivateSkill puts in force the version of a skill that the owner reviewed.
func (b *Broker) ActivateSkill(name, hash string) (s api.Skill, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "skills add", Payload: hash}, func() (_ string, err error) {
		s, err = b.skills.Activate(name, hash)
		return "Activate the skill " + s.Name, err
	})
	return s, err
}

// RemoveSkill deletes a skill.
func (b *Broker) RemoveSkill(name string) (s api.Skill, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "skills remove"}, func() (_ string, err error) {
		s, err = b.skills.Remove(name)
		return "Remove the skill " + s.Name, err
	})
	return s, err
}

var commandShape = lazy.Regexp(`^/[\pL\pN-]+$`)

// invocation parts "/name and the rest".
func invocation(text string) (command, arguments string) {
	command = text
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		command, arguments = text[:i], strings.TrimSpace(text[i:])
	}
	return strings.ToLower(command), arguments
}

// invoked returns the skill that a message starts with, if any.
func (b *Broker) invoked(text string) string {
	command, _ := invocation(text)
	for _, s := range b.skills.Active() {
		if s.Invocable && command == "/"+s.Name {
			return s.Name
		}
	}
	return ""
}

// loadInvoked loads the skills that the task's messages name, each once, so that it is not left to the model.
func (t *task) loadInvoked(ctx context.Context) {
	for _, step := range conversation.Read(t.conversation, func(s *conversation.State) []api.Step {
		return slices.DeleteFunc(slices.Clone(s.Task.Invocations), func(step api.Step) bool { return s.Task.Call(api.SkillCall(step.Seq)) != nil })
	}) {
		_, arguments := invocation(step.Message.Text)
		args, _ := json.Marshal(map[string]string{"name": step.Message.Skill, "arguments": arguments})                        // which always marshals
		_, _ = t.newCall(api.ByOwner, api.Call{ID: api.SkillCall(step.Seq), Tool: api.UseSkill, Args: string(args)}).run(ctx) // its result is recorded
	}
}

// withinSkills narrows a role by the skills in use. The model's list of tools
// stays as it was, which its provider has cached.
func (t *task) withinSkills(role config.Role) config.Role {
	for _, allowed := range conversation.Read(t.conversation, func(s *conversation.State) [][]string { return s.Task.Narrowed }) {
		role = role.Narrow(config.Role{ToolAllowList: slices.Concat(allowed, leadOnly)})
	}
	return role
}

// skillNames returns as many names as a prompt has room for, and counts the rest.
func (b *Broker) skillNames() (names []string, others int) {
	room := 400
	for _, s := range b.skills.ForModel() {
		if room -= len(s.Name) + len(", "); room < 0 {
			others++
		} else {
			names = append(names, s.Name)
		}
	}
	return names, others
}
