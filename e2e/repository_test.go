package e2e

import (
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func TestAReviewShowsCommitsAndFoldsTheRestButAppliesAll(t *testing.T) {
	browser := startChromium(t)
	onlyWithContainers(t)
	const identity = "set -e; export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.org}\n"
	h := newHome(t, scripted.Steps(use("run_shell", args{"command": identity + `cd site
git mv src lib; echo '<p>Hello</p>' >>index.html; git commit -qam 'Greet the <b>reader</b>' --amend
git checkout -qb colours; echo 'p { color: teal }' >style.css; git add .; git commit -qm 'Add some colour'
mkdir -p node_modules/left-pad; for i in $(seq 150); do echo $i >node_modules/left-pad/$i.js; done; echo TOKEN=2 >.env`}), say("The site has a greeting.")))
	h.do("exec", "--lang", "shell", "-c", identity+`git init -qb main site; cd site; mkdir src; seq 500 >src/data.txt; echo '<h1>Site</h1>' >index.html
printf '.env\nnode_modules/\n' >.gitignore; echo TOKEN=1 >.env; git add .; git commit -qm 'Start the site'`).exits(3)
	contains(t, h.request().Summary, "and 1 commit: site/.env, site/.gitignore, site/index.html")
	contains(t, strings.Join(h.request().Reasons, "\n"), "site/.git/config can run commands")
	h.allow().ends(api.Done)
	before := treeOf(t, h.path(""))

	b := openConsole(t, browser, h)
	b.send("Improve the site")
	b.sees("Greet the <b>reader</b> (Ann <ann@example.org>)", "site/src/ → site/lib/", "+TOKEN=2")
	b.ok(b.Locator(".reasons").ScrollIntoViewIfNeeded())
	b.photograph("repository")
	b.lacks("left-pad/150.js")
	b.ok(b.Locator(".file summary").GetByText("site/node_modules/").Click())
	b.sees("+ site/node_modules/left-pad/150.js")
	h.do("approvals", "show", h.request().ID).says(
		"in site: branch main gains 1 commit, and is rewritten: it loses 1 commit", "Start the site (Ann", "new branch colours has 2 commits",
		"HEAD goes from branch main to branch colours", "folded site/.git/ (git's own storage: ",
		"folded site/node_modules/ (ignored by git: 150 files added, 492 bytes)", "modified site/.env")
	if lines := reviewLines(h.request()); len(lines) != 9 {
		t.Fatalf("the review has these lines: %q", lines)
	}

	h.allow().ends(api.Done)
	h.holds("site/node_modules/left-pad/150.js", "150\n")
	h.do("exec", "--lang", "shell", "-c", "cd site; git fsck --strict && git log --format=%s").exits(0).says("Add some colour\nGreet")
	h.do("undo").exits(0)
	wantTree(t, h.path(""), before)
}
