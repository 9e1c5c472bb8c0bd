package messenger

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/messenger/platform"
	"github.com/factotum/factotum/appliance/messenger/rich"
	"github.com/factotum/factotum/internal/lazy"
	"github.com/factotum/factotum/internal/unseen"
)

// letter is something of the owner's in the inbox. What cannot be done twice
// is noted in it before the rest is done, and the rest can be repeated.
type letter struct {
	platform.Incoming
	Key string `json:"key"`
	// HadKey says that a key was taken out of it.
	HadKey bool `json:"had_key,omitempty"`
	// Paths and Speech are what has become of the Files that were fetched.
	Paths  []string `json:"paths,omitempty"`
	Speech string   `json:"speech,omitempty"`
	// Task is the one that its command acts on.
	Task string `json:"task,omitempty"`
}

func (l *line) scrubbed(m platform.Incoming) (kept letter) {
	scrub := func(text *string) {
		clean := l.Broker.WithoutKeys(*text)
		*text, kept.HadKey = clean, kept.HadKey || clean != *text
	}
	scrub(&m.Text)
	for i := range m.Quoted {
		scrub(&m.Quoted[i])
	}
	kept.Incoming = m
	return kept
}

// openMail deals with the oldest letter, if there is one.
func (c *clerk) openMail(ctx context.Context) (found bool, err error) {
	m, found, err := first(c.line, inbox)
	if !found || err != nil {
		return false, err
	}
	failure := c.heed(ctx, &m)
	if err := cmp.Or(ctx.Err(), c.journal().Healthy()); err != nil { // it stays in the inbox
		return false, err
	}
	if m.HadKey {
		c.say("A key in your message was removed before it was stored or sent on. %s has seen it, so delete the message and replace the key.", c.kind.Title)
	}
	if failure != nil {
		c.say("%s", capital(strings.TrimSuffix(failure.Error(), ".")+"."))
	}
	c.ops = append(c.ops, inbox.Delete(m.Key))
	return true, nil
}

// heed returns an error for the owner's eyes.
func (c *clerk) heed(ctx context.Context, m *letter) error {
	if m.Press != "" {
		return c.press(m.Press)
	}
	if m.Edited {
		return api.BadInput("an edit does not reach the agent, so send the correction as a new message")
	}
	if err := c.gather(ctx, m); err != nil {
		return err
	}
	own := !m.Forwarded && len(m.Files)+len(m.Paths)+len(m.Speech) == 0
	if !m.Forwarded {
		if handled, err := c.command(ctx, m); handled {
			return err
		}
	}
	if own && c.Awaited != nil && m.Text != "" {
		return c.supply(m)
	}
	for len(m.Files) > 0 {
		if err := c.fetch(ctx, m); err != nil {
			return api.Conflict("your message was not passed on: %v", err)
		}
	}
	return c.pass(m)
}

// gather adds the rest of an album to its first letter, so that the agent gets all of it at once.
func (c *clerk) gather(ctx context.Context, m *letter) error {
	const gap = time.Second
	for m.Album != "" {
		all, err := keysUpTo(c.journal(), inbox, c.kind.Name, 2)
		if err != nil {
			return err
		}
		var next letter
		if len(all) == 2 {
			if next, _, err = inbox.Get(c.journal(), all[1]); err != nil {
				return err
			}
		} else {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-c.incoming:
				continue
			case <-time.After(gap):
			}
		}
		if next.Album != m.Album || next.Forwarded != m.Forwarded {
			m.Album = ""
			break
		}
		m.Text, m.Files, m.HadKey = strings.TrimSpace(m.Text+"\n"+next.Text), append(m.Files, next.Files...), m.HadKey || next.HadKey
		m.Quoted = slices.Compact(append(m.Quoted, next.Quoted...))
		if err := c.journal().Commit(inbox.Put(m.Key, *m), inbox.Delete(next.Key)); err != nil {
			return err
		}
	}
	return nil
}

// fetch puts a letter's next file in the workspace or, if it is a voice note, into words.
func (c *clerk) fetch(ctx context.Context, m *letter) error {
	f := m.Files[0]
	// No dot leads the name, so that it cannot be one that a program obeys.
	name := cmp.Or(strings.TrimLeft(path.Base(unseen.Escape(c.Broker.WithoutKeys(f.Name), "", func(rune) string { return "_" })), "./ "), "file")
	tooLarge := api.BadInput("%s is over the limit of %d MiB", name, platform.MaxFile>>20)
	if f.Size > platform.MaxFile {
		return tooLarge
	}
	data, err := c.platform.Download(ctx, f)
	switch {
	case err != nil:
	case len(data) > platform.MaxFile:
		err = tooLarge
	case f.Voice:
		var words string
		if words, err = c.Broker.Transcribe(ctx, name, data); err == nil && words == "" {
			err = api.Conflict("no words could be made out in it")
		}
		m.Speech = strings.TrimSpace(m.Speech + "\n" + c.Broker.WithoutKeys(words))
	default:
		var file api.File
		file, err = c.Broker.Upload(path.Join(api.AttachmentFolder, name), io.NopCloser(bytes.NewReader(data)))
		m.Paths = append(m.Paths, file.Path)
	}
	if m.Files = m.Files[1:]; err != nil {
		return err
	}
	return c.journal().Commit(inbox.Put(m.Key, *m))
}

// pass hands a letter to the broker, with the owner's words apart from anyone else's.
func (c *clerk) pass(m *letter) error {
	text, others := apart(m.Text, c.kind.QuotesOn)
	text, others = strings.TrimSpace(text+"\n"+m.Speech), slices.Concat(m.Quoted, others)
	source := "a message quoted on " + c.kind.Title
	if m.Forwarded {
		text, others, source = "", slices.Concat(m.Quoted, []string{m.Text, m.Speech}), "a message forwarded on "+c.kind.Title
	}
	message := api.Message{Text: cmp.Or(text, "(Sent without comment)"), Conversation: c.Conversation, Files: m.Paths, Key: m.Key, Via: c.kind.Title}
	if quoted := strings.TrimSpace(strings.Join(others, "\n\n")); quoted != "" {
		message.Quotes = []api.Quote{{Source: source, Text: quoted}}
	} else if text == "" && m.Paths == nil {
		return api.BadInput("I can take text, files, photos, voice notes and locations, and that was none of them")
	}
	s, err := c.Broker.Send(message)
	if err != nil {
		return err
	}
	defer s.Close()
	events, err := s.Take()
	if err != nil {
		return err
	}
	if c.Conversation = events[0].Task.Conversation; c.Follows[c.Conversation] == nil {
		c.Follows[c.Conversation] = &follow{}
	}
	if m.Speech != "" {
		c.write(rich.Text{}.Add(rich.Italic, "Heard: "+visible(strings.Join(strings.Fields(m.Speech), " "))))
	}
	return nil
}

// quoteMark starts a quoted line, but not ">5", ">= 5" or Python's prompt.
var quoteMark = lazy.Regexp(`^>(?:>?\s|\pL|$)`)

// apart takes the quoted lines out of a text, but for those in a block of code.
func apart(text string, quotesOn bool) (own string, quoted []string) {
	const fence = "```"
	var mine, theirs strings.Builder
	for code := false; text != ""; {
		if rest, all := strings.CutPrefix(text, ">>> "); all && quotesOn && !code {
			theirs.WriteString(rest)
			break
		}
		line, rest, _ := strings.Cut(text, "\n")
		if text = rest; !code && quoteMark().MatchString(line) {
			theirs.WriteString(strings.TrimPrefix(line[1:], " ") + "\n")
			continue
		}
		if mine.WriteString(line + "\n"); strings.Count(line, fence)%2 == 1 {
			code = !code && strings.Contains(rest, fence)
		}
	}
	return mine.String(), []string{theirs.String()}
}
