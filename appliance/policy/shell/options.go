package shell

import (
	"slices"
	"strings"
)

// grammar says which of a program's options take a value.
type grammar struct {
	// short has the letters that need a value, and attached those that take
	// one only within the same word.
	short, attached string
	// long has the names that need a value, between spaces.
	long string
}

type option struct {
	name  string // a letter, or a long name with its dashes
	value Word
}

type options []option

// find returns the last of the options with a letter or a long name, which may be abbreviated.
func (all options) find(letters string, long ...string) (Word, bool) {
	for _, o := range slices.Backward(all) {
		if len(o.name) == 1 && strings.Contains(letters, o.name) ||
			len(o.name) > 2 && slices.ContainsFunc(long, func(name string) bool { return strings.HasPrefix(name, o.name) }) {
			return o.value, true
		}
	}
	return Word{}, false
}

func (all options) has(letters string, long ...string) bool {
	_, found := all.find(letters, long...)
	return found
}

// parsed is a command's arguments, taken apart.
type parsed struct {
	options
	operands []Word
	// doubtful says that an unknown word could change how the others are taken.
	doubtful bool
}

// leading takes the options ahead of the first operand.
func (g grammar) leading(args []Word) parsed { return g.parse(args, false) }

// anywhere takes options from among the operands too, as GNU programs do.
func (g grammar) anywhere(args []Word) parsed { return g.parse(args, true) }

func (g grammar) parse(args []Word, mixed bool) (p parsed) {
	for len(args) > 0 {
		w := args[0]
		head := w.Head()
		if w.Value == "--" {
			args = args[1:]
			break
		}
		if len(head) < 2 || head[0] != '-' {
			if p.doubtful = p.doubtful || w.hidesOption(); !mixed {
				break
			}
			p.operands, args = append(p.operands, w), args[1:]
			continue
		}
		args = args[1:]
		if g.take(&p, w) && len(args) > 0 {
			p.options[len(p.options)-1].value = args[0]
			p.doubtful = p.doubtful || args[0].Splits
			args = args[1:]
		}
	}
	if p.operands == nil {
		p.operands = args
	} else {
		p.operands = append(p.operands, args...)
	}
	return p
}

// take adds the options in one word, and reports whether the next word is the last one's value.
func (g grammar) take(p *parsed, w Word) bool {
	head := w.Head()
	p.doubtful = p.doubtful || w.Splits
	if strings.HasPrefix(head, "--") {
		name, _, joined := strings.Cut(head, "=")
		p.options = append(p.options, option{name, w.after(name).after("=")})
		p.doubtful = p.doubtful || !joined && !w.Certain()
		return !joined && len(name) > 2 && strings.Contains(" "+g.long, " "+name[2:])
	}
	for i := 1; i < len(head); i++ {
		letter := head[i : i+1]
		if needs := strings.Contains(g.short, letter); needs || strings.Contains(g.attached, letter) {
			value := w.after(head[:i+1])
			p.options = append(p.options, option{letter, value})
			return needs && value.Value == ""
		}
		p.options = append(p.options, option{name: letter})
	}
	p.doubtful = p.doubtful || !w.Certain()
	return false
}
