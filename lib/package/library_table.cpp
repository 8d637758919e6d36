#include "package/library_table.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "env/formats/reading.h"
#include "env/library_name.h"

namespace rpathfix::package {
namespace {

struct ProviderRow {
  std::string_view stems;  ///< Without "lib", between spaces. A final * stands for any ending.
  std::string_view package;
  std::string_view version = {};     ///< The row is for this library version alone.
  std::string_view constraint = {};  ///< The package versions that ship it.
};

// The first row that fits wins. Where a library's rows know some numbers, a newer number belongs to today's package and
// an older one does not. That package's row has no number, or the first of today's with a +. In a package or a
// constraint, # is the library's first number and % its first two.
// clang-format off
constexpr auto provider_rows = std::to_array<ProviderRow>({
    // Compilers' runtimes and interpreters
    {"omp iomp5", "llvm-openmp"},
    {"gomp", "_openmp_mutex"},
    {"c++", "libcxx"},
    {"gfortran", "libgfortran", "3", "=3"},
    {"gfortran", "libgfortran4", "4"},
    {"gfortran", "libgfortran5", "5"},
    {"gfortran", "libgfortran"},
    {"quadmath", "libgfortran5"},
    {"gcc_s", "libgcc"},
    {"LLVM", "libllvm#"},
    {"clang-cpp", "libclang-cpp%"},
    {"clang", "libclang"},
    {"python", "python", "", "=%"},
    {"R", "r-base"},
    {"tcl tk", "tk"},
    {"tbb", "tbb", "12", ">=2021"},
    {"tbbmalloc", "tbb"},
    {"tbb", "tbb"},
    {"ffi", "libffi", "6", "=3.2"},
    {"ffi", "libffi", "7", "=3.3"},
    {"ffi", "libffi", "8", ">=3.4"},
    {"ffi", "libffi"},

    // Numerics
    {"blas", "libblas"},
    {"cblas", "libcblas"},
    {"lapack", "liblapack"},
    {"lapacke", "liblapacke"},
    {"openblas openblasp openblas_*", "libopenblas"},
    {"mkl_*", "mkl"},
    {"fftw3*", "fftw"},
    {"gsl", "gsl", "19", "=2.2"},
    {"gsl", "gsl", "23", ">=2.4,<2.6"},
    {"gsl", "gsl", "25", ">=2.6,<2.8"},
    {"gsl", "gsl", "28+"},
    {"gslcblas", "gsl"},
    {"gmp gmpxx", "gmp"},
    {"mpfr", "mpfr", "6+"},
    {"mpc", "mpc"},
    {"isl", "isl", "23+"},
    {"glpk", "glpk"},
    {"arpack", "arpack"},
    {"metis", "metis"},
    {"nlopt", "nlopt"},
    {"ipopt", "ipopt"},
    {"amd camd colamd ccolamd cholmod umfpack spqr klu suitesparseconfig", "suitesparse"},
    {"mpi", "mpich", "12"},
    {"mpi", "openmpi", "40"},
    {"hwloc", "libhwloc"},
    {"xgboost", "libxgboost"},
    {"torch torch_cpu c10", "libtorch"},

    // Compression
    {"z", "libzlib"},
    {"z-ng", "zlib-ng"},
    {"bz2", "bzip2"},
    {"lzma", "liblzma"},
    {"zstd", "zstd"},
    {"lz4", "lz4-c"},
    {"lzo2", "lzo"},
    {"snappy", "snappy"},
    {"blosc", "blosc"},
    {"blosc2", "c-blosc2"},
    {"brotlicommon", "libbrotlicommon"},
    {"brotlidec", "libbrotlidec"},
    {"brotlienc", "libbrotlienc"},
    {"deflate", "libdeflate"},
    {"aec sz", "libaec"},
    {"archive", "libarchive"},
    {"zip", "libzip"},

    // Networks and ciphers
    {"ssl crypto", "openssl", "1.0", "=1.0.2"},
    {"ssl crypto", "openssl", "1.1", "=1.1.1"},
    {"ssl crypto", "openssl", "3", "=3"},
    {"ssl crypto", "openssl"},
    {"curl", "libcurl"},
    {"ssh2", "libssh2"},
    {"nghttp2", "libnghttp2"},
    {"cares", "c-ares"},
    {"ev", "libev"},
    {"event event_*", "libevent"},
    {"uv", "libuv"},
    {"zmq", "zeromq"},
    {"sodium", "libsodium", "26+"},
    {"krb5 krb5support k5crypto gssapi_krb5 com_err", "krb5"},
    {"gnutls", "gnutls"},
    {"nettle hogweed", "nettle"},
    {"idn2", "libidn2"},
    {"git2", "libgit2"},
    {"grpc grpc++ gpr", "libgrpc"},

    // Text and terminals
    {"iconv charset", "libiconv"},
    {"intl", "libintl"},
    {"icuuc icui18n icudata icuio", "icu", "", "=#"},
    {"readline history", "readline", "", "=#"},
    {"edit", "libedit"},
    {"ncurses ncursesw tinfo tinfow panel panelw form formw menu menuw", "ncurses"},
    {"pcre", "pcre"},
    {"pcre2-*", "pcre2"},
    {"re2", "re2"},
    {"utf8proc", "libutf8proc"},
    {"unistring", "libunistring"},
    {"expat", "libexpat"},
    {"xml2", "libxml2", "2", "<2.14"},
    {"xml2", "libxml2", "16", ">=2.14"},
    {"xml2", "libxml2"},
    {"xslt exslt", "libxslt"},
    {"xerces-c", "xerces-c"},
    {"yaml", "yaml"},
    {"yaml-cpp", "yaml-cpp"},
    {"jsoncpp", "jsoncpp"},
    {"json-c", "json-c"},
    {"fmt", "fmt", "", "=#"},
    {"spdlog", "spdlog"},

    // Data
    {"sqlite3", "libsqlite"},
    {"pq", "libpq"},
    {"odbc odbcinst", "unixodbc"},
    {"hdf5 hdf5_*", "hdf5", "103", "=1.10"},
    {"hdf5_hl hdf5_hl_*", "hdf5", "100", "=1.10"},
    {"hdf5 hdf5_*", "hdf5", "200", "=1.12"},
    {"hdf5 hdf5_*", "hdf5", "310", "=1.14"},
    {"hdf5 hdf5_*", "hdf5"},
    {"df mfhdf", "hdf4"},
    {"netcdf", "libnetcdf", "22+"},
    {"netcdff", "netcdf-fortran"},
    {"cfitsio", "cfitsio"},
    {"arrow", "libarrow", "2500+"},
    {"parquet", "libparquet"},
    {"protobuf protobuf-lite protoc", "libprotobuf"},
    {"thrift", "libthrift"},
    {"absl_*", "libabseil"},
    {"boost_python boost_numpy", "libboost-python"},
    {"boost_*", "libboost"},
    {"gflags", "gflags"},
    {"glog", "glog"},
    {"mpdec", "libmpdec"},
    {"magic", "libmagic"},

    // Maps
    {"gdal", "libgdal", "39+"},
    {"geos geos_c", "geos"},
    {"proj", "proj", "25+"},
    {"geotiff", "geotiff"},
    {"spatialite", "libspatialite"},
    {"spatialindex spatialindex_c", "libspatialindex"},
    {"udunits2", "udunits2"},

    // Pictures, sound and type
    {"png", "libpng", "16"},
    {"png", "libpng"},
    {"jpeg", "jpeg", "9", "=9"},
    {"jpeg", "libjpeg-turbo", "8"},
    {"jpeg turbojpeg", "libjpeg-turbo"},
    {"tiff", "libtiff", "5", "<4.5"},
    {"tiff", "libtiff", "6", ">=4.5"},
    {"tiff", "libtiff"},
    {"webp webpmux webpdemux sharpyuv", "libwebp-base"},
    {"openjp2", "openjpeg"},
    {"gif", "giflib"},
    {"lcms2", "lcms2"},
    {"Lerc", "lerc"},
    {"freetype", "freetype"},
    {"fontconfig", "fontconfig"},
    {"harfbuzz", "harfbuzz"},
    {"fribidi", "fribidi"},
    {"graphite2", "graphite2"},
    {"cairo", "cairo"},
    {"pixman", "pixman"},
    {"pango pangocairo pangoft2", "pango"},
    {"glib gobject gio gmodule gthread", "libglib"},
    {"gdk_pixbuf", "gdk-pixbuf"},
    {"cgraph gvc cdt", "graphviz"},
    {"poppler", "poppler", "164+"},
    {"tesseract", "tesseract"},
    {"zbar", "zbar"},
    {"opencv_*", "libopencv"},
    {"avcodec avformat avdevice", "ffmpeg", "58", "=4"},
    {"avcodec avformat avdevice", "ffmpeg", "59", "=5"},
    {"avcodec avformat avdevice", "ffmpeg", "60", "=6"},
    {"avcodec avformat avdevice", "ffmpeg", "61", "=7"},
    {"avcodec avformat avdevice", "ffmpeg", "62", "=8"},
    {"avutil", "ffmpeg", "56", "=4"},
    {"avutil", "ffmpeg", "57", "=5"},
    {"avutil", "ffmpeg", "58", "=6"},
    {"avutil", "ffmpeg", "59", "=7"},
    {"avutil", "ffmpeg", "60", "=8"},
    {"avcodec avformat avdevice avutil avfilter swscale swresample", "ffmpeg"},
    {"x264", "x264"},
    {"x265", "x265", "199+"},
    {"openh264", "openh264", "8+"},
    {"sndfile", "libsndfile"},
    {"portaudio", "portaudio"},
    {"FLAC", "libflac", "14+"},
    {"ogg", "libogg"},
    {"vorbis vorbisenc vorbisfile", "libvorbis"},
    {"opus", "libopus"},
    {"mp3lame", "lame"},
    {"SDL2", "sdl2"},
    {"Qt5Core Qt5Gui Qt5Widgets", "qt-main"},
    {"Qt6Core Qt6Gui Qt6Widgets", "qt6-main"},
    {"X11", "xorg-libx11"},
    {"Xext", "xorg-libxext"},
    {"Xrender", "xorg-libxrender"},
    {"Xau", "xorg-libxau"},
    {"Xdmcp", "xorg-libxdmcp"},
    {"xcb", "libxcb"},
    {"usb", "libusb"},

    // The clients' own
    {"mamba", "libmamba"},
    {"solv solvext", "libsolv"},
    {"reproc", "reproc"},
    {"reproc++", "reproc-cpp"},
    {"simdjson", "simdjson"},
});

/// By conda-forge's package. Only those that macOS itself lacks.
constexpr auto formulas = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"llvm-openmp", "libomp"}, {"libgfortran", "gcc"}, {"libgfortran5", "gcc"}, {"libgcc", "gcc"},
    {"libopenblas", "openblas"}, {"tbb", "tbb"},
    {"fftw", "fftw"}, {"gsl", "gsl"}, {"gmp", "gmp"}, {"mpfr", "mpfr"}, {"glpk", "glpk"}, {"openmpi", "open-mpi"},
    {"mpich", "mpich"}, {"zstd", "zstd"}, {"lz4-c", "lz4"}, {"snappy", "snappy"}, {"zeromq", "zeromq"},
    {"libsodium", "libsodium"}, {"libintl", "gettext"}, {"libpq", "libpq"}, {"unixodbc", "unixodbc"}, {"hdf5", "hdf5"},
    {"libnetcdf", "netcdf"}, {"libmagic", "libmagic"}, {"libgdal", "gdal"}, {"geos", "geos"}, {"proj", "proj"},
    {"libspatialindex", "spatialindex"}, {"libpng", "libpng"}, {"libjpeg-turbo", "jpeg-turbo"}, {"libtiff", "libtiff"},
    {"freetype", "freetype"}, {"fontconfig", "fontconfig"}, {"harfbuzz", "harfbuzz"}, {"cairo", "cairo"},
    {"pango", "pango"}, {"libglib", "glib"}, {"gdk-pixbuf", "gdk-pixbuf"}, {"graphviz", "graphviz"},
    {"poppler", "poppler"}, {"tesseract", "tesseract"}, {"zbar", "zbar"}, {"ffmpeg", "ffmpeg"},
    {"libsndfile", "libsndfile"}, {"portaudio", "portaudio"}, {"libopus", "opus"}, {"sdl2", "sdl2"}, {"libusb", "libusb"},
});

/// By the start of a symbol.
constexpr auto link_flags = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"_CF", "-framework CoreFoundation"}, {"_kCF", "-framework CoreFoundation"}, {"___CF", "-framework CoreFoundation"},
    {"_Sec", "-framework Security"}, {"_kSec", "-framework Security"}, {"_IOService", "-framework IOKit"},
    {"_SCDynamicStore", "-framework SystemConfiguration"}, {"_omp_", "-lomp"}, {"___kmpc_", "-lomp"},
    {"_GOMP_", "-lgomp"}, {"__gfortran_", "-lgfortran"}, {"_PQ", "-lpq"}, {"_mysql_", "-lmysqlclient"},
    {"_SSL_", "-lssl"}, {"_EVP_", "-lcrypto"}, {"_ffi_", "-lffi"}, {"_H5", "-lhdf5"}, {"_SQL", "-lodbc"},
    {"_xml", "-lxml2"}, {"_exslt", "-lexslt"}, {"_Pa_", "-lportaudio"}, {"_PaMacCore_", "-lportaudio"},
});
// clang-format on

bool has_stem(const ProviderRow& row, const env::LibraryName& library) {
  const std::string_view stem = std::string_view(library.stem).substr(3);
  const auto fits = [&](std::string_view pattern) {
    return pattern.ends_with('*') ? stem.starts_with(pattern.substr(0, pattern.size() - 1)) : stem == pattern;
  };
  return std::ranges::any_of(env::words_of(row.stems), fits);
}

std::uint32_t first_number(std::string_view version) {
  return text::to_number(version.substr(0, version.find_first_not_of("0123456789"))).value_or(0);
}

/// The library's row, or null, and whether its number is older than that row's.
std::pair<const ProviderRow*, bool> row_for(const env::LibraryName& library) {
  const std::uint32_t number = first_number(library.version);
  std::uint32_t newest = 0;
  for (const ProviderRow& row : provider_rows) {
    if (!has_stem(row, library)) continue;
    newest = std::max(newest, first_number(row.version));
    if (!row.version.empty() && !row.version.ends_with('+')) {
      if ((library.version + ".").starts_with(std::string(row.version) + ".")) return {&row, false};
      continue;
    }
    if (newest == 0 || library.version.empty()) return {&row, false};
    // A number far beyond is another project's, as libssl.48 is LibreSSL's.
    return {number > 2 * newest ? nullptr : &row, number < newest};
  }
  return {};
}

/// "3.7" for the first two numbers of "3.7m".
std::string first_numbers(std::string_view version, std::size_t count) {
  std::vector<std::string_view> numbers = text::split(version.substr(0, version.find_first_not_of("0123456789.")), '.');
  numbers.resize(std::min(count, numbers.size()));
  return text::join(numbers, ".");
}

}  // namespace

std::optional<Provider> known_provider(std::string_view leaf) {
  const env::LibraryName library = env::LibraryName::of(leaf);
  if (!library.stem.starts_with("lib")) return std::nullopt;
  const std::pair<const ProviderRow*, bool> found = row_for(library);
  const ProviderRow* row = found.first;
  if (row == nullptr) return std::nullopt;

  const auto filled = [&](std::string_view pattern) {
    return text::replace_all(text::replace_all(pattern, "#", first_numbers(library.version, 1)), "%",
                             first_numbers(library.version, 2));
  };
  if (library.version.empty() && row->package.find_first_of("#%") != std::string_view::npos) return std::nullopt;
  const std::string package = filled(row->package);
  if (library.version.empty()) return Provider{package, package};
  // OpenBLAS has its whole version in one of its names, as in libopenblasp-r0.3.17.dylib.
  if (text::contains(leaf, "-r" + library.version)) return Provider{package, package + "=" + library.version, true};
  if (found.second) return Provider{.package = package, .is_superseded = true, .is_outdated = true};
  const auto is_later = [&](const ProviderRow& other) {
    return &other > row && other.package == row->package && has_stem(other, library) && !other.version.empty();
  };
  const bool is_outdated = !row->constraint.empty() && std::ranges::any_of(provider_rows, is_later);
  const bool moves_on = row->version.empty() && !row->constraint.empty();
  return Provider{package, package + filled(row->constraint), is_outdated || moves_on, is_outdated};
}

std::string conda_name_of(std::string_view name) {
  constexpr auto renamed = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"_cffi_backend", "cffi"},
      {"bio", "biopython"},
      {"cairo", "pycairo"},
      {"crypto", "pycryptodome"},
      {"cv2", "opencv"},
      {"gi", "pygobject"},
      {"grpc", "grpcio"},
      {"mysqldb", "mysqlclient"},
      {"opencv-python", "opencv"},
      {"opencv-python-headless", "opencv"},
      {"osgeo", "gdal"},
      {"pil", "pillow"},
      {"psycopg2-binary", "psycopg2"},
      {"pyqt5", "pyqt"},
      {"skimage", "scikit-image"},
      {"sklearn", "scikit-learn"},
      {"tables", "pytables"},
      {"torch", "pytorch"},
      {"yaml", "pyyaml"},
      {"zmq", "pyzmq"},
  });
  const std::string lower = text::lower(name);
  const auto found = std::ranges::find_if(renamed, [&](const auto& row) { return row.first == lower; });
  return found == renamed.end() ? text::replace_all(lower, "_", "-") : std::string(found->second);
}

std::string_view known_formula(std::string_view leaf) {
  const std::optional<Provider> provider = known_provider(leaf);
  if (!provider || provider->is_superseded) return {};
  const auto found = std::ranges::find_if(formulas, [&](const auto& row) { return row.first == provider->package; });
  return found == formulas.end() ? "" : found->second;
}

std::string_view known_link_flag(std::string_view symbol) {
  const auto found = std::ranges::find_if(link_flags, [&](const auto& row) { return symbol.starts_with(row.first); });
  return found == link_flags.end() ? "" : found->second;
}

bool is_general_library(std::string_view leaf) {
  const env::LibraryName library = env::LibraryName::of(leaf);
  return library.stem.starts_with("lib") &&
         std::ranges::any_of(provider_rows, [&](const ProviderRow& row) { return has_stem(row, library); });
}

}  // namespace rpathfix::package
