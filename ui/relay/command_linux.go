package relay

import (
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"unsafe"

	"github.com/factotum/factotum/internal/place"
)

func init() {
	if len(os.Args) < 2 || !slices.Contains([]string{"exec", "files", "policy"}, os.Args[1]) || isTerminal(1) || isTerminal(2) {
		return
	}
	if status, taken := handOver(); taken {
		os.Exit(status)
	}
}

// handOver offers the command line to a running broker.
func handOver() (status int, taken bool) {
	socket := dial()
	if socket == nil {
		return 0, false
	}
	defer socket.Close()
	// The broker takes the connection while the signals are set up. If a write fails, so does Receive.
	_, _ = socket.WriteString(Method + " / HTTP/1.1\r\nHost: broker\r\n\r\n")
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	broker := &Conn{Reader: socket, Writer: socket}
	line := []byte(os.Args[1])
	for _, arg := range os.Args[2:] {
		line = append(append(line, 0), arg...)
	}
	_ = broker.Send(Args, line)
	go func() {
		<-signals
		signal.Stop(signals) // a second one ends the program
		_ = broker.Send(Interrupt, nil)
	}()
	if kind, _, err := broker.Receive(); err != nil || kind != Accepted {
		signal.Stop(signals) // too slow to defer
		return 0, false
	}
	return attend(broker), true
}

// attend lends the broker this process's streams, and returns the exit status.
func attend(broker *Conn) int {
	for {
		kind, data, err := broker.Receive()
		if err != nil {
			return fail("the broker stopped before this command ended; `factotum tasks list` shows what came of it")
		}
		switch kind {
		case Stdout:
			_, err = os.Stdout.Write(data)
		case Stderr:
			_, _ = os.Stderr.Write(data)
		case Stdin:
			go func() {
				piece := make([]byte, 64<<10)
				n, err := os.Stdin.Read(piece)
				if err != nil && err != io.EOF {
					os.Exit(fail(err.Error()))
				}
				_ = broker.Send(Stdin, piece[:n])
			}()
		case Exit:
			return int(data[0])
		}
		if err != nil {
			return fail(err.Error())
		}
	}
}

func fail(why string) int {
	_, _ = os.Stderr.WriteString("factotum: " + why + "\n")
	return 1
}

// dial returns nil unless a broker is running.
func dial() *os.File {
	home, errHome := place.Home()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	socket := os.NewFile(uintptr(fd), "broker")
	if errHome != nil || syscall.Connect(fd, &syscall.SockaddrUnix{Name: home + "/" + place.State + "/" + place.Socket}) != nil {
		socket.Close()
		return nil
	}
	return socket
}

func isTerminal(fd uintptr) bool {
	var modes syscall.Termios
	_, _, errno := syscall.Syscall(syscall.SYS_IOCTL, fd, syscall.TCGETS, uintptr(unsafe.Pointer(&modes)))
	return errno == 0
}
