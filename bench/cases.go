package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/sales"
)

const (
	pythonLine = "print(6 * 7)"
	nodeLine   = "console.log(6 * 7)"
)

func comparisons(homes *homes, wanted *regexp.Regexp) ([]comparison, error) {
	const drafts = "Open, diff and discard a draft, 100,000 files"
	many := 0
	if wanted.MatchString(drafts) {
		many = 100_000
	}
	h, errEmpty := homes.add(0)
	small, errSmall := homes.add(100)
	large, errLarge := homes.add(many)
	if err := errors.Join(errEmpty, errSmall, errLarge); err != nil {
		return nil, err
	}
	nativePython := command("42", "", *python, "-c", pythonLine)
	node := command("42", "", "node", "-e", nodeLine)
	const edit = "open('f0/7.txt', 'a').write('more'); open('new.txt', 'w').write('new'); print('edited')"
	rows := []comparison{
		{"A fresh Python run, API", "python3 -c", h.exec(api.Python, pythonLine, "42"), nativePython, 10},
		{"A fresh JavaScript run, API", "node -e", h.exec(api.JavaScript, nodeLine, "42"), node, 50},
		{"A fresh Python run, CLI", "python3 -c", h.command("42", "exec", "-c", pythonLine), nativePython, 2},
		{"A fresh JavaScript run, CLI", "node -e", h.command("42", "exec", "--lang", "javascript", "-c", nodeLine), node, 0},
		{drafts, "the same, 100 files", large.exec(api.Python, edit, "edited"), small.exec(api.Python, edit, "edited"), 0.8},
	}
	for _, orders := range []int{50_000, 500_000} {
		shop, err := homes.add(0)
		if err != nil {
			return nil, err
		}
		file, _ := sales.CSV(orders)
		native := filepath.Join(string(shop.Home), "native")
		if err := errors.Join(write(filepath.Join(shop.Workspace(), "sales.csv"), file), write(filepath.Join(native, "sales.csv"), file)); err != nil {
			return nil, err
		}
		name, peer := fmt.Sprintf("The sales report, %d,000 rows, in ", orders/1000), command("Totalled", native, *python, "-c", sales.Script)
		rows = append(rows,
			comparison{name + "WebAssembly", "python3", shop.exec(api.Python, sales.Script, "Totalled"), peer, 0},
			comparison{name + "a container", "python3", afterRest(shop.exec(api.Shell, "python3 - <<'END'\n"+sales.Script+"END", "Totalled")), peer, 0},
		)
	}
	return rows, nil
}

// command returns the job of running a program that must print something.
func command(want, dir, name string, args ...string) job {
	return timed(func() error {
		cmd := exec.Command(name, args...)
		cmd.Dir = dir
		return expect(want, cmd)
	})
}
