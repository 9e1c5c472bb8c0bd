package skill

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func TestASkillWrittenForAnotherAgentWorks(t *testing.T) {
	scrub := strings.NewReplacer("sk-", "").Replace
	manual := "---\nname:\u00a0notes\nallowed-tools: mcp__notes__*\n---\nSet sk-" + strings.Repeat("x", 30) + ". Run {baseDir}/a and ${CLAUDE_SKILL_DIR}/b"
	p, err := Read(fstest.MapFS{Manual: {Data: []byte(manual)}, ".venv/python": {Mode: fs.ModeSymlink}}, "one", "", scrub)
	if err != nil || p.AllowedTools[0] != "mcp__notes__*" || !strings.HasSuffix(p.Instructions(""), "xx. Run /tmp/skills/notes/a and /tmp/skills/notes/b") {
		t.Errorf("%+v, %v", p.Skill, err)
	}
	if _, err := Read(fstest.MapFS{Manual: {Data: []byte(manual + "\nsk-" + strings.Repeat("A1", 15))}}, "one", "", scrub); err == nil || !strings.Contains(err.Error(), "line 6") {
		t.Errorf("a key gives %v", err)
	}
}

func TestCodeKeepsItsOwnNumbers(t *testing.T) {
	manual := "Sum `$0` for $1:\n```sh\nawk '{print $1}' $ARGUMENTS[0]\n```\nor `echo $1`.\n\n    cut -f$0"
	want := "Sum `a.csv` for May:\n```sh\nawk '{print $1}' a.csv\n```\nor `echo $1`.\n\n    cut -f$0\n\n" +
		`[Factotum: code is as it was written. Where it means the skill's arguments, $0 is "a.csv" and $1 is "May".]`
	if got := (Package{Content: Files{Manual: []byte(manual)}}).Instructions("a.csv May"); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzManual(f *testing.F) {
	f.Add("---\nname: a b\ndescription: x: y\nallowed-tools:\n  - Bash(git:*)\n---\nUse $0 and $ARGUMENTS[1].", `"a b" $1`)
	f.Add("No front matter, $99999999999999999999.", "")
	f.Add("---\n---", "x")
	f.Fuzz(func(t *testing.T, manual, arguments string) {
		p, err := Read(fstest.MapFS{Manual: {Data: []byte(manual)}}, "one", "/skills/one", func(s string) string { return s })
		if err != nil {
			return
		}
		if p.Name != slug(p.Name) || strings.ContainsAny(p.Name, "/. \n") || strings.Contains(p.Description, "\n") {
			t.Fatalf("the name is %q, and the description %q", p.Name, p.Description)
		}
		if bare := p.Instructions(""); !strings.Contains(manual, "$") && p.Instructions(arguments) != bare {
			t.Fatal("arguments changed a manual that has no place for them")
		}
	})
}
