package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) list(statements []*syntax.Stmt) {
	for _, s := range statements {
		r.statement(s)
		if _, simple := s.Cmd.(*syntax.CallExpr); simple && r.strict && !s.Negated {
			r.missed = nil
		}
		r.settle()
	}
}

// condition reads commands whose failure does not end the script.
func (r *reader) condition(read func()) {
	strict := r.strict
	r.strict = false
	read()
	r.strict = strict
}

func (r *reader) statement(s *syntax.Stmt) {
	if !r.spend(0) {
		return
	}
	read := func() {
		stdin := r.stdin
		for _, redirection := range s.Redirs {
			r.redirect(redirection)
		}
		call, simple := s.Cmd.(*syntax.CallExpr)
		if !simple && r.stdin != nil {
			r.stdin = &unknown // any of its commands may take part of it
		}
		r.compound(s.Cmd)
		if s.Negated {
			r.settle()
		}
		if simple && len(call.Args) == 1 && call.Args[0].Lit() == "exec" && r.stdin != stdin {
			stdin = &unknown
		}
		r.stdin = stdin
	}
	if s.Background {
		r.apart(read)
	} else {
		read()
	}
}

func (r *reader) compound(command syntax.Command) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		r.call(c)
	case *syntax.BinaryCmd:
		r.chain(c)
	case *syntax.DeclClause:
		r.declare(c)
	case *syntax.FuncDecl:
		r.define(c)
	case *syntax.Subshell:
		r.subshell(func() { r.list(c.Stmts) })
	case *syntax.ArithmCmd, *syntax.TestClause, *syntax.LetClause:
		r.expression(c)
	default:
		r.deeper(&r.blocks, func() { r.block(c) })
	}
}

func (r *reader) block(command syntax.Command) {
	switch c := command.(type) {
	case *syntax.Block:
		r.list(c.Stmts)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			r.statement(c.Stmt)
		}
	case *syntax.CoprocClause:
		r.subshell(func() {
			r.stdin = &unknown
			if _, simple := c.Stmt.Cmd.(*syntax.CallExpr); !simple && c.Name != nil {
				r.unreadable("the name of a coprocess could be its command")
			}
			r.statement(c.Stmt)
		})
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			r.branch(func() {
				r.condition(func() { r.list(c.Cond) })
				r.list(c.Then)
			})
		}
	case *syntax.WhileClause:
		r.repeat(func() {
			r.condition(func() { r.list(c.Cond) })
			r.list(c.Do)
		})
	case *syntax.ForClause:
		r.loop(c)
	case *syntax.CaseClause:
		r.value(c.Word, assigned)
		for _, item := range c.Items {
			r.branch(func() {
				for _, pattern := range item.Patterns {
					r.value(pattern, assigned)
				}
				r.list(item.Stmts)
			})
		}
	default:
		r.unreadable("it uses syntax that the check does not know")
	}
}

// chain reads a pipeline, or a list of && and ||, which the parser nests to the left.
func (r *reader) chain(last *syntax.BinaryCmd) {
	piped := func(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || piped(inner) != piped(last) || left.Negated || len(left.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	slices.Reverse(links)
	if piped(last) {
		r.apart(func() { r.statement(links[0].X) })
		stdin := r.stdin
		r.stdin = &unknown
		for _, link := range links {
			r.branch(func() { r.statement(link.Y) }) // with lastpipe, it runs in this shell
		}
		r.stdin = stdin
		return
	}
	r.condition(func() {
		r.statement(links[0].X)
		for len(links) > 0 {
			links = r.alternatives(links)
		}
	})
}

// alternatives reads one || or a run of &&, and returns the links that are left.
func (r *reader) alternatives(links []*syntax.BinaryCmd) []*syntax.BinaryCmd {
	if link := links[0]; link.Op == syntax.OrStmt {
		succeeded := r.dirs
		r.settle()
		r.branch(func() { r.statement(link.Y) })
		if exits(link.Y) {
			r.dirs, r.missed = succeeded, nil
		}
		return links[1:]
	}
	var reached []string
	r.branch(func() {
		for ; len(links) > 0 && links[0].Op == syntax.AndStmt; links = links[1:] {
			missed := union(r.missed, r.dirs)
			r.missed = nil
			r.statement(links[0].Y)
			r.missed = union(missed, r.missed)
		}
		reached = r.dirs
	})
	r.dirs = reached
	return links
}

func exits(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return len(c.Args) > 0 && c.Args[0].Lit() == "exit"
	case *syntax.Block:
		return len(c.Stmts) > 0 && exits(c.Stmts[len(c.Stmts)-1])
	}
	return false
}

func (r *reader) loop(c *syntax.ForClause) {
	const mostRounds = 64
	over, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		r.expression(c.Loop)
		r.repeat(func() { r.list(c.Do) })
		return
	}
	items := r.arguments(over.Items...)
	if !over.InPos.IsValid() {
		items = r.variables["@"].words
	}
	if len(items) == 0 || len(items) > mostRounds || c.Select {
		items = []Word{unknown}
	}
	for _, item := range items {
		hurried := r.budget < r.reserve
		if hurried || item.Splits {
			item = Word{Value: Hole, Text: "$" + over.Name.Value}
		}
		r.repeat(func() {
			r.set(over.Name.Value, item, false)
			r.list(c.Do)
		})
		if hurried {
			return
		}
	}
}

func (r *reader) call(c *syntax.CallExpr) {
	words := r.arguments(c.Args...)
	var lent []change
	for _, a := range c.Assigns {
		name := a.Name.Value
		if name == "IFS" && len(words) > 0 && words[0].Value == "read" && r.functions["read"] == nil {
			r.value(a.Value, assigned)
			continue
		}
		lent = append(lent, change{name: name, was: r.variables[name]})
		r.assign(a, len(words) > 0)
	}
	if len(words) == 0 {
		return
	}
	if words[0].Value == "--" && len(words) > 1 { // which the parser leaves after time
		r.unreadable("it is not clear what follows --")
		words = words[1:]
	}
	r.expandAlias(c.Args[0].Lit(), words[1:])
	r.invoke(words)
	r.run(words)
	// Some shells keep what is assigned ahead of some commands.
	for _, c := range slices.Backward(lent) {
		if c.name != "HOME" || slices.Contains([]string{":", "eval", "export", "set"}, words[0].Value) {
			c.was = variable{}
		}
		r.put(c.name, c.was)
	}
}
