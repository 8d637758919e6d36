// GNU iconv's three functions, which convert nothing. conda-forge's static libarchive for macOS refers to them, and
// needs none to read names in UTF-8. GNU's own would bring the LGPL into our binaries. macOS's would be replaced under
// DYLD_LIBRARY_PATH by any libiconv.2.dylib there, and rpathfix would die as its user's programs do.
#ifdef __APPLE__

#include <cerrno>
#include <cstddef>
#include <cstdint>

extern "C" {

std::intptr_t libiconv_open(const char* /*to*/, const char* /*from*/) {
  errno = EINVAL;
  return -1;
}

std::size_t libiconv(void* /*converter*/, char** /*in*/, std::size_t* /*in_size*/, char** /*out*/,
                     std::size_t* /*out_size*/) {
  errno = EBADF;
  return SIZE_MAX;
}

int libiconv_close(void* /*converter*/) { return 0; }
}

#endif
