package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/examples/scripted"
)

const dovecotSettings = `
base_dir = DIR/run
state_dir = DIR/state
log_path = DIR/log
protocols = imap submission
listen = 127.0.0.1
default_internal_user = USER
default_internal_group = GROUP
default_login_user = USER
first_valid_uid = 1
auth_failure_delay = 0
ssl = required
ssl_cert = <DIR/cert.pem
ssl_key = <DIR/key.pem
mail_location = maildir:DIR/mail
submission_relay_host = 127.0.0.1
submission_relay_port = RELAY
passdb {
  driver = static
  args = password=app-password-4e1b7c9d02a6f8357bd1
}
userdb {
  driver = static
  args = uid=USER gid=GROUP home=DIR/mail
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = 0
  }
  inet_listener imaps {
    port = IMAPS
  }
}
service submission-login {
  chroot =
  inet_listener submission {
    port = SUBMISSION
  }
}
`

// postOffice runs Dovecot, for IMAP and for submission, in front of an SMTP
// server that keeps what it is handed.
type postOffice struct{ dir, imap, smtp string }

func newPostOffice(t *testing.T) postOffice {
	dir, err := os.MkdirTemp("", "post") // short, for its sockets
	owner, errUser := user.Current()
	if os.Getuid() == 0 {
		owner, errUser = user.Lookup("nobody")
	}
	group, errGroup := user.LookupGroupId(owner.Gid)
	if err != nil || errUser != nil || errGroup != nil || os.Chmod(dir, 0o777) != nil {
		t.Fatal(err, errUser, errGroup)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	secure := httptest.NewTLSServer(nil) // for its certificate, which is good for 127.0.0.1
	secure.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(secure.TLS.Certificates[0].PrivateKey)
	writeFile(t, dir+"/key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	writeFile(t, dir+"/cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	p, relay := postOffice{dir, unusedPort(t), unusedPort(t)}, unusedPort(t)
	writeFile(t, dir+"/dovecot.conf", strings.NewReplacer(
		"DIR", dir, "USER", owner.Username, "GROUP", group.Name, "RELAY", relay, "IMAPS", p.imap, "SUBMISSION", p.smtp).Replace(dovecotSettings))
	runServer(t, relay, "/usr/bin/python3", "-m", "aiosmtpd", "-n", "-l", "127.0.0.1:"+relay, "-c", "aiosmtpd.handlers.Mailbox", dir+"/out")
	runServer(t, p.imap, "/usr/sbin/dovecot", "-F", "-c", dir+"/dovecot.conf")
	return p
}

const invoiceMail = "From: =?iso-8859-1?q?J=F6rg?= <joerg@example.com>\r\nReply-To: billing@example.net\r\nTo: me@example.com, ann@example.com\r\n" +
	"Subject: =?utf-8?q?Rechnung_f=C3=BCr_M=C3=A4rz?=\r\nMessage-Id: <invoice@example.com>\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n" +
	"--b\r\nContent-Type: text/html; charset=iso-8859-1\r\n\r\n<style>p{}</style><p>Sch\xf6ne <b>Gr\xfc\xdfe</b></p>\r\n" +
	"--b\r\nContent-Type: application/pdf; name=\"../invoice.pdf\"\r\nContent-Transfer-Encoding: base64\r\n\r\nJVBERgD/\r\n--b--\r\n"

func TestMailAgainstRealIMAPAndSMTPServers(t *testing.T) {
	t.Parallel()
	const password = "app-password-4e1b7c9d02a6f8357bd1"
	p, h := newPostOffice(t), newHome(t, scripted.Steps(say("Hello.")))
	connect := []string{"connect", "imap", "--base-url", "127.0.0.1:" + p.imap, "--set", "smtp=smtp://127.0.0.1:" + p.smtp, "--user", "me@example.com", "--token-stdin"}
	h.feed(password, connect...).exits(0).says("could not be tested", "certificate")
	h.killBroker()
	h.env = append(h.env, "SSL_CERT_FILE="+p.dir+"/cert.pem")
	h.feed("wrong password", connect...).exits(2).says("does not take that login")
	h.feed(password, append(connect, "--set", "smtp=127.0.0.1:"+p.smtp)...).exits(0).says("reading works, but sending through smtps://")
	h.feed(password, connect...).exits(0).says("Connected imap as me@example.com", "and smtp://127.0.0.1:")
	h.python(`print(tools.imap_search())`).says("'items': []")
	for n := range 60 {
		writeFile(t, fmt.Sprintf("%s/mail/new/%d.test", p.dir, 1000+n), fmt.Sprintf("From: news@example.com\r\nSubject: News %d\r\n\r\nNothing new", n))
	}
	writeFile(t, p.dir+"/mail/new/2000.test", invoiceMail)

	const invoice = `invoice = tools.imap_search(subject="für")["items"][0]["id"]` + "\n"
	h.python(invoice + `tools.imap_reply(id=invoice, all=True, bcc="boss@example.com", body="Paid.\n.\nThanks")`).exits(3)
	contains(t, h.request().Preview, "To: billing@example.net\nCc: ann@example.com\nBcc: boss@example.com\nSubject: Re: Rechnung für März")
	h.allow().exits(0)
	delivered, _ := filepath.Glob(p.dir + "/out/new/*")
	if len(delivered) != 1 {
		t.Fatalf("the server was handed %d mails", len(delivered))
	}
	mail := readFile(t, delivered[0])
	if contains(t, mail, "X-RcptTo: billing@example.net, ann@example.com, boss@example.com", "In-Reply-To: <invoice@example.com>", "Paid.\n.\nThanks"); strings.Contains(mail, "Bcc") {
		t.Fatalf("the mail tells of its blind copy: %s", mail)
	}

	contains(t, h.approving([]string{
		"imap_forward: tax@example.com", "imap", "imap", "imap", "imap", "imap", "imap_delete: *", "Apply 2 changes: bills/march.pdf, bills/",
	}, attempt+invoice+`
found = tools.imap_search(limit=55)
print(len(found["items"]), found["complete"], found["items"][1]["subject"])
mail = tools.imap_read(id=invoice)
print(mail["from"], mail["text"], mail["unread"], [m["text"][:5] for m in tools.imap_thread(id=invoice)["items"]])
attempt("imap_attachment", id=invoice, attachment=1)
tools.imap_attachment(id=invoice, attachment="../invoice.pdf", save_as="bills/march.pdf")
tools.imap_forward(id=invoice, to="tax@example.com", body="For you")
tools.imap_draft(to="ann@example.com", subject="Unsent", body="Hm")
tools.imap_label(ids=invoice, add=["read", "Bills"])
print(tools.imap_read(id=invoice)["labels"], len(tools.imap_search(unread=True, limit=100)["items"]))
attempt("imap_label", ids=invoice, add="\\Deleted")
attempt("imap_move", ids=invoice, folder="trash")
tools.imap_archive(ids=[m["id"] for m in found["items"][1:11]])
tools.imap_delete(ids=invoice)
attempt("imap_read", id=invoice)
print(sorted((f["name"], len(tools.imap_search(folder=f["name"])["items"])) for f in tools.imap_folders()["items"]))
`), "55 False News 59", `"Jörg" <joerg@example.com> Schöne **Grüße** True ['Schön', 'Paid.']`, "give save_as", "['Bills'] 60", "cannot be a label", "use imap_delete",
		"no longer in INBOX", "[('Archive', 10), ('Drafts', 1), ('INBOX', 50), ('Sent', 2), ('Trash', 1)]")
	h.holds("bills/march.pdf", "%PDF\x00\xff")
	h.nowhere(password)
}
