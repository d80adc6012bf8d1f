package option

// The options of the service.
const (
	Listen         Name = "listen"
	TokenFile      Name = "token-file"
	Public         Name = "public"
	AllowHost      Name = "allow-host"
	TLSCertificate Name = "tls-cert"
	TLSKey         Name = "tls-key"
	Folder         Name = "folder"
)
