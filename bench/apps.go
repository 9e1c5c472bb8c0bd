package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

// fastAPIBoard lists the example board's table, as its operation does.
const fastAPIBoard = `import sqlite3, sys, uvicorn
from fastapi import FastAPI
app, db = FastAPI(), sqlite3.connect(":memory:", check_same_thread=False)
db.execute("CREATE TABLE applications (id INTEGER PRIMARY KEY, company, role, status, applied, link, notes)")
@app.get("/list")
def rows(): return db.execute("SELECT * FROM applications ORDER BY id DESC").fetchall()
uvicorn.run(app, port=int(sys.argv[1]), log_level="error")`

// appComparisons time the first reply of an app that has no open database and, if it has handlers, no worker.
func appComparisons(homes *homes) (rows []comparison) {
	for _, c := range []struct{ kind, example, operation, args string }{
		{"SQL", "board", "list", "{}"}, {"JavaScript", "crm", "remove_contact", `{"id": 1}`}, {"Python", "habits", "week", `{"today": "2027-01-31"}`},
	} {
		ours := func() (time.Duration, error) {
			h, err := homes.withApps(c.example, 1)
			if err != nil {
				return 0, err
			}
			defer h.stop()
			return timed(func() error {
				_, err := h.client.CallApp(context.Background(), c.example+"0", c.operation, []byte(c.args))
				return err
			})()
		}
		rows = append(rows, comparison{"A sleeping app's first reply, in " + c.kind, "starting it on FastAPI", ours, firstReplyOfFastAPI, 10})
	}
	return rows
}

// withApps returns a home whose broker has just started, and knows its apps.
func (homes *homes) withApps(example string, count int) (*home, error) {
	h, err := homes.add(0)
	for i := 0; i < count && err == nil; i++ {
		_, err = h.client.ImportApp(context.Background(), api.AppImport{Source: api.Shipped + example, Name: fmt.Sprint(example, i)})
	}
	if err != nil {
		return nil, err
	}
	h.stop()
	if err := h.start(); err != nil {
		return nil, err
	}
	_, err = h.client.Apps(context.Background())
	return h, err
}

func firstReplyOfFastAPI() (time.Duration, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	free.Close()
	server := exec.Command("/usr/bin/python3", "-c", fastAPIBoard, fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	began := time.Now()
	if err := server.Start(); err != nil {
		return 0, err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	for ; time.Since(began) < time.Minute; time.Sleep(2 * time.Millisecond) {
		if resp, err := http.Get("http://" + free.Addr().String() + "/list"); err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK {
			return time.Since(began), nil
		}
	}
	return 0, errors.New("FastAPI did not answer")
}

// reportIdleApps prints what twenty apps add to the broker's memory, once each has been used and has gone to sleep.
func reportIdleApps(homes *homes) error {
	var sizes [2]float64
	for i, count := range []int{0, 20} {
		h, err := homes.withApps("board", count)
		for n := 0; n < count && err == nil; n++ {
			_, err = h.client.CallApp(context.Background(), fmt.Sprint("board", n), "list", []byte("{}"))
		}
		if err != nil {
			return err
		}
		time.Sleep(17 * time.Second) // for both, since a broker at rest gives memory back
		if sizes[i], err = h.megabytes("Rss"); err != nil {
			return err
		}
	}
	fmt.Printf("\nTwenty idle apps add %.1f MB to the broker's %.1f MB (target: under 20).\n", sizes[1]-sizes[0], sizes[0])
	return nil
}
