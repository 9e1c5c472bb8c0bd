package agent

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

func TestEveryRequestWaitsForTheOneChannel(t *testing.T) {
	var performed atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/turn", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(api.Turn{Over: performed.Load() > 0, Calls: make([]api.Call, 8)})
	})
	mux.HandleFunc("/calls", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(5 * time.Millisecond)
		performed.Add(1)
		_, _ = w.Write([]byte("{}"))
	})
	broker := httptest.NewUnstartedServer(mux)
	broker.Config.Protocols, broker.Config.HTTP2 = api.ChannelProtocols(), &http.HTTP2Config{MaxConcurrentStreams: 2}
	broker.Start()
	defer broker.Close()
	channel, err := net.Dial("tcp", broker.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer channel.Close()
	if err := Run(t.Context(), channel); err != nil || performed.Load() != 8 {
		t.Errorf("%d of 8 calls were performed: %v", performed.Load(), err)
	}
}
