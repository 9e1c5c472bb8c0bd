package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup/homedir"
	"github.com/factotum/factotum/appliance/config"
)

// Command is the argument with which this program runs as a background broker.
const Command = "broker"

// patience is how long one broker may take to make way for the next.
const patience = 30 * time.Second

// Service names the system's unit that runs the broker, if one does. No other
// broker is then started, as it would be outside that unit's walls.
func Service() string { return os.Getenv("FACTOTUM_SERVICE") }

// Client returns a client that starts a background broker whenever none answers.
func Client(home config.Home) *api.Client {
	if unit := Service(); unit != "" {
		return client(func(ctx context.Context) (net.Conn, error) { return await(ctx, home, unit) })
	}
	return client(func(ctx context.Context) (net.Conn, error) {
		for deadline := time.Now().Add(patience); ; {
			conn, err := dial(ctx, home)
			if err == nil || ctx.Err() != nil {
				return conn, err
			}
			if time.Now().After(deadline) {
				return nil, fmt.Errorf("the broker does not answer: %w", err)
			}
			if err := start(home); err != nil {
				return nil, err
			}
		}
	})
}

// await gives a unit that is starting the time to.
func await(ctx context.Context, home config.Home, unit string) (net.Conn, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		conn, err := dial(ctx, home)
		if err == nil || ctx.Err() != nil {
			return conn, err
		}
		if state, _ := exec.CommandContext(ctx, "systemctl", "is-active", unit).Output(); string(state) == "inactive\n" || time.Now().After(deadline) {
			return nil, fmt.Errorf("%s is not running: start it with `sudo systemctl start %[1]s`, or see why with `sudo journalctl -u %[1]s`", unit)
		}
	}
}

// Attach returns a client of the broker that is running, if any.
func Attach(home config.Home) *api.Client {
	return client(func(ctx context.Context) (net.Conn, error) { return dial(ctx, home) })
}

func client(connect func(context.Context) (net.Conn, error)) *api.Client {
	return api.NewClient(&http.Transport{
		DialContext:        func(ctx context.Context, _, _ string) (net.Conn, error) { return connect(ctx) },
		DisableCompression: true,
		IdleConnTimeout:    10 * time.Second,
	})
}

// start launches a background broker, and returns once that listens or has
// found another one at work. It reports on the pipe that it inherits.
func start(home config.Home) error {
	claim, err := tryClaim(home)
	if err != nil {
		return err
	}
	if claim == nil { // a broker is on its way in or out
		time.Sleep(10 * time.Millisecond)
		return nil
	}
	defer claim.Close()
	if err := homedir.Admit(home); err != nil {
		return err
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := os.OpenFile(home.State("broker.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	report, reporter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer report.Close()
	cmd := exec.Command(binary, Command)
	cmd.Env, cmd.Dir = append(os.Environ(), "FACTOTUM_HOME="+string(home)), "/"
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{reporter, claim}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), reporter.Close()); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // it only reaps the process
	switch said, _ := io.ReadAll(report); string(said) {
	case listening:
		return nil
	case "":
		return fmt.Errorf("the broker died as it started; see %s", log.Name())
	default:
		return errors.New(string(said))
	}
}
