package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os/signal"
	"syscall"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"github.com/factotum/factotum/appliance/access"
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app/site"
	"github.com/factotum/factotum/appliance/backup/homedir"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/ui/console"
)

// serve runs the broker with the console and the schedule, until ctx ends.
func serve(ctx context.Context, address, appsAddress string, ready func(link string)) error {
	home, err := config.FindHome()
	if err != nil {
		return err
	}
	if err := checkLoopback(address); err != nil {
		return err
	}
	claim, err := daemon.Claim(ctx, home)
	if err != nil {
		return err
	}
	defer claim.Close()
	if err := homedir.Admit(home); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another port with --listen", err)
	}
	defer listener.Close()
	own := listener.Addr().(*net.TCPAddr)
	appsListener, err := listenForApps(appsAddress, own.Port)
	if err != nil {
		return err
	}
	defer appsListener.Close()
	a, err := assemble(home, own.Port)
	if err != nil {
		return err
	}
	door := &site.Door{Apps: a.broker.Apps(), Port: appsListener.Addr().(*net.TCPAddr).Port, ConsolePort: own.Port, Terms: func() (string, error) {
		terms, err := access.Of(home).Terms()
		return terms.Local, err
	}}
	a.appEntrance = door.Entrance
	apps := &http.Server{Handler: door, ReadHeaderTimeout: 10 * time.Second}
	defer apps.Close()
	pages := console.New(console.Options{
		Client: daemon.Attach(home), Address: listener.Addr().String(), Key: a.vault.Derive("console"), Access: access.Of(home),
		AppsPort: door.Port,
	})
	web := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
	defer web.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return a.run(ctx, &daemon.Server{Ready: func() {
		a.chats.Start(ctx)
		go a.broker.RunSchedule(ctx)
		go a.backups.Run(ctx)
		go a.broker.Use(1)          //nolint:errcheck // so that the log's sums are at hand when the page asks
		go web.Serve(listener)      //nolint:errcheck // it ends when it is closed
		go apps.Serve(appsListener) //nolint:errcheck // likewise
		ready(pages.LoginLink())
		_, _ = systemd.SdNotify(true, systemd.SdNotifyReady) // if it does not hear, it reports that
	}}, pages.LoginLink)
}

func listenForApps(given string, consolePort int) (net.Listener, error) {
	if given != "" {
		if err := checkLoopback(given); err != nil {
			return nil, err
		}
		return net.Listen("tcp", given)
	}
	// Browsers take NAME.localhost to this address, whichever the console has.
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", consolePort+1))
	if err != nil {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	return listener, nil
}

func checkLoopback(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return api.BadInput("%q is not an address like 127.0.0.1:7878", address)
	}
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return api.BadInput("the console listens on loopback only, and %q is not", address).
			WithHint("Reach it from elsewhere through an SSH tunnel, or approve a proxy's address with `factotum access allow`")
	}
	return nil
}

// runInBackground runs the broker that a command starts when none is running.
func runInBackground() (err error) {
	claim, report := daemon.Inherit()
	defer claim.Close()
	defer func() { report(err) }()
	home, err := config.FindHome()
	if err != nil {
		return err
	}
	a, err := assemble(home, 0)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	return a.run(ctx, &daemon.Server{Idle: 30 * time.Second, Ready: func() { report(nil) }}, nil)
}
