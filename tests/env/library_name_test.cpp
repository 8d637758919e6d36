#include "env/library_name.h"

#include <map>

#include <gmock/gmock.h>

#include "package/library_table.h"

namespace rpathfix::env {
namespace {

using testing::FieldsAre;

TEST(LibraryNameTest, TellsTheStemFromTheVersion) {
  EXPECT_THAT(LibraryName::of("@rpath/libffi.7.dylib"), FieldsAre("libffi", "7"));
  EXPECT_THAT(LibraryName::of("libhdf5_hl.100.dylib"), FieldsAre("libhdf5_hl", "100"));
  EXPECT_THAT(LibraryName::of("libpython3.9.dylib"), FieldsAre("libpython", "3.9"));
  EXPECT_THAT(LibraryName::of("libLLVM-14.dylib"), FieldsAre("libLLVM", "14"));
  EXPECT_THAT(LibraryName::of("libopenblasp-r0.3.17.dylib"), FieldsAre("libopenblasp", "0.3.17"));
  EXPECT_THAT(LibraryName::of("libxml2.so.2"), FieldsAre("libxml2", "2"));
  EXPECT_THAT(LibraryName::of(""), FieldsAre("", ""));
}

TEST(LibraryNameTest, NameMatch) {
  EXPECT_EQ(name_match("libffi.7.dylib", "libffi.8.dylib"), NameMatch::other_version);
  EXPECT_EQ(name_match("libfoo.1.dylib", "libfoo.13.dylib"), NameMatch::other_version);
  EXPECT_EQ(name_match("libicuuc.68.dylib", "libICUuc.68.2.dylib"), NameMatch::same_version);
  EXPECT_EQ(name_match("libffi.dylib", "libffi.8.dylib"), NameMatch::unnumbered);
  EXPECT_EQ(name_match("libpcre2-8.0.dylib", "libpcre2-16.0.dylib"), NameMatch::unrelated);
}

TEST(ProvidersTest, NameThePackageThatShipsThatVeryLibrary) {
  for (const auto& [leaf, spec] : std::map<std::string, std::string>{{"libomp.dylib", "llvm-openmp"},
                                                                     {"libz.1.dylib", "libzlib"},
                                                                     {"libffi.7.dylib", "libffi=3.3"},
                                                                     {"libssl.1.1.dylib", "openssl=1.1.1"},
                                                                     {"libssl.48.dylib", ""},
                                                                     {"libssl.4.dylib", "openssl"},
                                                                     {"libssl.0.9.8.dylib", ""},
                                                                     {"libgsl.25.dylib", "gsl>=2.6,<2.8"},
                                                                     {"libgsl.27.dylib", ""},
                                                                     {"libgsl.28.dylib", "gsl"},
                                                                     {"libgsl.29.dylib", "gsl"},
                                                                     {"libgsl.dylib", "gsl"},
                                                                     {"libclang-cpp.18.1.dylib", "libclang-cpp18.1"},
                                                                     {"libclang-cpp.17.dylib", "libclang-cpp17"},
                                                                     {"libc++abi.1.dylib", ""},
                                                                     {"libicuuc.68.dylib", "icu=68"},
                                                                     {"libicuuc.dylib", "icu"},
                                                                     {"libpython3.7m.dylib", "python=3.7"},
                                                                     {"libLLVM-14.dylib", "libllvm14"},
                                                                     {"libmkl_rt.2.dylib", "mkl"},
                                                                     {"libLLVM.dylib", ""},
                                                                     {"libwdg.2.dylib", ""},
                                                                     {"z", ""}}) {
    EXPECT_EQ(package::known_provider(leaf).value_or(package::Provider{}).spec, spec) << leaf;
  }
}

}  // namespace
}  // namespace rpathfix::env
