// The system libraries that packages reach. A name that is missing here is still trusted as a load path, so the table
// matters for aliases, for libraries that are gone, and for searches that end up in a system folder.
#include "dyld/search/system_libraries.h"

#include <array>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "base/text.h"

namespace rpathfix::dyld {
namespace {

/// Names are separated by spaces. The first is the library's own, and the rest are its aliases.
struct Row {
  std::string_view names;
  std::optional<Version> added = {};
  std::optional<Version> dropped = {};
  std::optional<Version> current_version = {};
};

constexpr Version big_sur = Version::of(11);
constexpr Version without_python_2 = Version::of(12, 3);

/// Each is /usr/lib/NAME.dylib.
constexpr auto usr_lib = std::to_array<Row>({
    {"libSystem.B libSystem libc libm libdl libpthread libinfo libdbm libpoll libproc librpcsvc libgcc_s.1"},
    {"libc++.1 libc++"},
    {"libc++abi"},
    {"libstdc++.6 libstdc++ libstdc++.6.0.9"},
    {"libobjc.A libobjc"},
    {.names = "libz.1 libz libz.1.1.3 libz.1.2.5 libz.1.2.8 libz.1.2.11", .current_version = Version::of(1, 2, 12)},
    {.names = "libbz2.1.0 libbz2 libbz2.1.0.5", .current_version = Version::of(1, 0, 8)},
    {.names = "libiconv.2 libiconv libiconv.2.4.0", .current_version = Version::of(7)},
    {.names = "libxml2.2 libxml2", .current_version = Version::of(10, 9)},
    {.names = "libedit.3 libedit libedit.2 libedit.3.0 libreadline", .current_version = Version::of(3)},
    {.names = "libncurses.5.4 libncurses libncurses.5 libcurses libtermcap", .current_version = Version::of(5, 4)},
    {"libform.5.4 libform"},
    {"libmenu.5.4 libmenu"},
    {"libpanel.5.4 libpanel"},
    {"libapr-1.0 libapr-1"},
    {"libaprutil-1.0 libaprutil-1"},
    {"libarchive.2 libarchive"},
    {"libbsm.0 libbsm"},
    {"libcharset.1 libcharset libcharset.1.0.0"},
    {"libcompression"},
    {"libcups.2 libcups"},
    {"libcupsimage.2 libcupsimage"},
    {"libcurl.4 libcurl libcurl.3"},
    {"libdtrace"},
    {"libexpat.1 libexpat"},
    {"libexslt.0 libexslt"},
    {"libffi"},
    {"libicucore.A libicucore"},
    {"liblzma.5 liblzma"},
    {"libnetwork"},
    {"libpam.2 libpam"},
    {"libpcap.A libpcap"},
    {"libpcre.0 libpcre"},
    {"libpmenergy"},
    {"libpmsample"},
    {"libresolv.9 libresolv"},
    {"libsandbox.1 libsandbox"},
    {"libsasl2.2 libsasl2"},
    {"libsqlite3 libsqlite3.0"},
    {"libtidy.A libtidy"},
    {"libutil libutil1.0"},
    {"libxar.1 libxar"},
    {"libxslt.1 libxslt"},
    {"libAppleArchive"},
    {"libIOReport"},
    {"swift/libswift_Concurrency", Version::of(12)},
    {"swift/libswift_StringProcessing", Version::of(13)},
    {"swift/libswiftObservation", Version::of(14)},
    {"swift/libswiftSynchronization", Version::of(15)},
    {"libpython2.7 libpython libpython2.6", {}, without_python_2},
    {"libpq.5 libpq", {}, big_sur},
});

/// Names that builds for Linux or for a Mac of long ago leave in load commands. No supported macOS has them.
constexpr std::string_view never_in_usr_lib =
    "libssl.1.0.0 libssl.1.1 libssl.3 libcrypto.1.0.0 libcrypto.1.1 libcrypto.3 libgfortran.3 libgfortran.4 "
    "libgfortran.5 libquadmath.0 libomp libiomp5 libgomp.1 libintl.8 libmysqlclient.18 libmysqlclient.21";

/// Each is /System/Library/Frameworks/NAME.framework/Versions/A/NAME, with an alias that has no version.
constexpr std::string_view frameworks =
    "AVFAudio AVFoundation AVKit Accelerate ApplicationServices AudioToolbox AudioUnit CFNetwork Carbon Cocoa "
    "ColorSync CoreAudio CoreBluetooth CoreData CoreFoundation CoreGraphics CoreHaptics CoreImage CoreLocation "
    "CoreMIDI CoreML CoreMedia CoreServices CoreText CoreVideo CoreWLAN DirectoryService DiskArbitration "
    "ForceFeedback GLUT GSS GameController Hypervisor IOBluetooth IOKit IOSurface ImageIO JavaScriptCore Kerberos "
    "LDAP LocalAuthentication Metal MetalKit MetalPerformanceShaders MetalPerformanceShadersGraph Network OpenAL "
    "OpenCL OpenDirectory OpenGL PCSC Quartz QuartzCore Security SecurityFoundation ServiceManagement "
    "SystemConfiguration UniformTypeIdentifiers UserNotifications VideoToolbox Vision WebKit";

constexpr std::string_view veclib =
    "/System/Library/Frameworks/Accelerate.framework/Versions/A/Frameworks/vecLib.framework/Versions/A/";

class LibraryTable {
 public:
  LibraryTable() {
    for (const Row& row : usr_lib) add_to_usr_lib(row);
    for (const std::string_view name : text::split(never_in_usr_lib, ' ')) add_to_usr_lib({name, {}, big_sur});
    for (const std::string_view name : text::split(frameworks, ' ')) add_framework({name}, "A");
    add_framework({"AppKit"}, "C");
    add_framework({"Foundation"}, "C");
    add_framework({"ScreenCaptureKit", Version::of(12, 3)}, "A");
    add_framework({"UIKit", {}, big_sur}, "A");
    add_framework({"MetalFX", Version::of(13)}, "A");
    for (const std::string_view version : {"2.7", "2.6", "2.5", "2.3"}) {
      add_framework({"Python", {}, without_python_2}, version);
    }
    for (const std::string_view version : {"2.3", "2.0", "1.8"}) {
      add(fmt::format("/System/Library/Frameworks/Ruby.framework/Versions/{0}/usr/lib/libruby.{0}.0.dylib", version),
          {.dropped = big_sur});
    }
    add_to_veclib("libBLAS.dylib", {"/usr/lib/libblas.dylib", "/usr/lib/libcblas.dylib"});
    add_to_veclib("libLAPACK.dylib", {"/usr/lib/liblapack.dylib", "/usr/lib/libclapack.dylib"});
  }

  const SystemLibrary* find(std::string_view path) const {
    const auto found = by_name_.find(path);
    return found == by_name_.end() ? nullptr : &found->second;
  }

 private:
  const SystemLibrary& add(const std::string& install_name, const Row& row) {
    return by_name_[install_name] = {install_name, row.added, row.dropped, row.current_version};
  }

  void add_to_usr_lib(const Row& row) {
    const auto path_of = [](std::string_view name) { return fmt::format("/usr/lib/{}.dylib", name); };
    const std::vector<std::string_view> names = text::split(row.names, ' ');
    const SystemLibrary& library = add(path_of(names.front()), row);
    for (const std::string_view name : names) by_name_.emplace(path_of(name), library);
  }

  void add_framework(const Row& row, std::string_view version) {
    const std::string folder = fmt::format("/System/Library/Frameworks/{}.framework", row.names);
    const SystemLibrary& library = add(fmt::format("{}/Versions/{}/{}", folder, version, row.names), row);
    by_name_.emplace(fmt::format("{}/{}", folder, row.names), library);
    by_name_.emplace(fmt::format("{}/Versions/Current/{}", folder, row.names), library);
  }

  void add_to_veclib(std::string_view leaf, std::initializer_list<const char*> aliases) {
    const SystemLibrary& library = add(std::string(veclib).append(leaf), {});
    for (const char* alias : aliases) by_name_.emplace(alias, library);
  }

  std::map<std::string, SystemLibrary, std::less<>> by_name_;
};

}  // namespace

const SystemLibrary* find_system_library(std::string_view path) {
  static const LibraryTable table;
  return table.find(path);
}

std::span<const std::string_view> known_to_lack(std::string_view install_name) {
  // GNU's libiconv puts "lib" before the names that the system's has without it.
  static constexpr std::array<std::string_view, 3> gnu_iconv = {"_libiconv", "_libiconv_open", "_libiconv_close"};
  if (install_name == "/usr/lib/libiconv.2.dylib") return gnu_iconv;
  return {};
}

}  // namespace rpathfix::dyld
