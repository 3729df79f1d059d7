#include <openssl/crypto.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/command_line.h"

namespace {

/// Our OpenSSL is not the distribution's, so it must be told where that keeps its certificate authorities.
void trust_the_machines_authorities() {
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (::access(file, R_OK) == 0) ::setenv("SSL_CERT_FILE", file, /*overwrite=*/0);
  }
}

}  // namespace

int main(int argc, char** argv) {
  trust_the_machines_authorities();
  // A source connection's thread may outlive `main`, so OpenSSL must not free its state at exit.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
  return ck::cli::run(argc, argv);
}
