package desktop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/policy/shell"
	"github.com/factotum/factotum/appliance/tool"
	x11 "github.com/factotum/factotum/sandbox/desktop"
)

const (
	longestText = 20_000
	mostKeys    = 100
)

// stroke is some typing, and what a terminal would make of it. No window says
// truly whether it is one, so all typing is checked as if it were.
type stroke struct {
	step x11.Step
	read string
}

type typing struct {
	Text string `json:"text" jsonschema:"in any script; \\n is Enter and \\t is Tab"`
	where
}

func (t typing) strokes() (all []stroke, err error) {
	text := x11.Typable(t.Text)
	if n := utf8.RuneCountInString(text); n == 0 || n > longestText {
		return nil, fmt.Errorf("the text must have from 1 to %d characters; put a longer one in a file, and press other keys with desktop_keys", longestText)
	}
	for _, piece := range pieces(text) {
		all = append(all, stroke{x11.Step{Text: piece}, piece})
	}
	return all, nil
}

// pieces are short, so that typing can be stopped, and end where the keyboard may go to another window.
func pieces(text string) (all []string) {
	for line := range strings.Lines(text) {
		for piece := range slices.Chunk([]rune(line), 64) {
			all = append(all, string(piece))
		}
	}
	return all
}

type pressing struct {
	Keys []string `json:"keys" jsonschema:"chords to press in turn, such as Control+s, Enter, ArrowDown, Alt+F4"`
	where
}

func (p pressing) strokes() (all []stroke, err error) {
	if len(p.Keys) == 0 || len(p.Keys) > mostKeys {
		return nil, fmt.Errorf("keys must list from 1 to %d chords", mostKeys)
	}
	for _, name := range p.Keys {
		chord, err := x11.ParseChord(name)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
		all = append(all, stroke{x11.Step{Chord: &chord}, chord.InTerminal()})
	}
	return all, nil
}

func (d *Desktops) typeTool() *tool.Tool {
	return tool.New(tool.Spec[typing]{
		Name: "desktop_type", Ordered: true, Description: "Type text on the desktop, into the window that has the keyboard, and get a new screenshot.",
		Describe: func(c *tool.Call, in typing) (policy.Action, error) {
			return describeTyping(c, in.where, "Type "+tool.Excerpt(in.Text), in.strokes)
		},
		Perform: func(ctx context.Context, c *tool.Call, in typing) (tool.Result, error) {
			return d.act(ctx, c, in.where, func(s *seat) error { return s.enter(ctx, c, in.strokes) })
		},
	})
}

func (d *Desktops) keysTool() *tool.Tool {
	return tool.New(tool.Spec[pressing]{
		Name: "desktop_keys", Ordered: true, Description: "Press keys or keyboard shortcuts on the desktop, and get a new screenshot.",
		Describe: func(c *tool.Call, in pressing) (policy.Action, error) {
			return describeTyping(c, in.where, "Press "+tool.Excerpt(strings.Join(in.Keys, ", ")), in.strokes)
		},
		Perform: func(ctx context.Context, c *tool.Call, in pressing) (tool.Result, error) {
			return d.act(ctx, c, in.where, func(s *seat) error { return s.enter(ctx, c, in.strokes) })
		},
	})
}

// describeTyping takes in what was typed into the same window before, and may be part of the same command.
func describeTyping(c *tool.Call, w where, summary string, strokes func() ([]stroke, error)) (policy.Action, error) {
	all, err := strokes()
	if err != nil {
		return policy.Action{}, err
	}
	action, err := describe(c, w, summary)
	if err != nil {
		return action, err
	}
	var begun string
	if seats := seatsOf(c); seats.latest(w) != nil {
		_, begun, _ = seats.latest(w).line(seats.turn) // a desktop that has ended has no line, and enter asks again
	}
	action.Script = typed(c, w, begun+read(all))
	action.Script.Unentered = !slices.ContainsFunc(all, func(s stroke) bool {
		return shell.Entered(s.read) && (s.step.Chord == nil || !s.step.Chord.Moves())
	})
	action.Preview = action.Script.Text
	return action, nil
}

func typed(c *tool.Call, w where, text string) *policy.Script {
	if w.Host {
		return command.TypedOnHost(c.Draft, text)
	}
	return command.Typed(c.Draft, text, ".")
}

func read(all []stroke) string {
	var text strings.Builder
	for _, s := range all {
		text.WriteString(s.read)
	}
	return text.String()
}

// line returns the window that has the keyboard, and what has been begun in it.
func (s *seat) line(ctx context.Context) (window uint32, begun string, err error) {
	view, err := s.Do(ctx, x11.Request{})
	s.mu.Lock()
	defer s.mu.Unlock()
	return view.Focus.ID, s.begun[view.Focus.ID], err
}

// forgetClosed drops the lines of windows that have gone, since new ones get their ids.
func (s *seat) forgetClosed(view x11.View) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.begun, func(id uint32, _ string) bool { return id != view.Focus.ID && !view.Has(id) })
}

// enter types, for as long as the line is the one that the check saw.
func (s *seat) enter(ctx context.Context, c *tool.Call, strokes func() ([]stroke, error)) error {
	all, _ := strokes() // Describe has passed them
	window, line, err := s.line(ctx)
	if err != nil {
		return err
	}
	if line+read(all) != c.Action.Script.Text {
		return errors.New("the keyboard went to another window, so nothing was typed")
	}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.begun[window] = shell.Unfinished(line)
	}()
	for _, next := range all {
		if err := s.take(ctx, window, next.step); err != nil {
			return err
		}
		line += next.read
	}
	return nil
}
