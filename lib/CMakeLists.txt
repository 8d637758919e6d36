# A module includes only those above it.
rpathfix_module(base     LINKS ${RPATHFIX_FMT} Threads::Threads utf8proc::utf8proc ${RPATHFIX_CRYPTO})
rpathfix_module(fs       USES base LINKS Boost::filesystem)
rpathfix_module(macho    USES base LINKS LIEF::LIEF)
rpathfix_module(edit     USES base macho)
rpathfix_module(dyld     USES base fs macho)
rpathfix_module(paste    USES base)
rpathfix_module(conda    USES base fs LINKS Boost::json)
rpathfix_module(journal  USES base fs LINKS Boost::json)
rpathfix_module(diagnose USES base fs macho dyld paste conda)
rpathfix_module(repair   USES base fs macho edit dyld conda journal diagnose)
rpathfix_module(api      USES base fs macho edit dyld paste conda journal diagnose repair LINKS Boost::json)

if(TARGET rpathfix_api_objects)
  target_compile_definitions(rpathfix_api_objects PRIVATE RPATHFIX_VERSION="${PROJECT_VERSION}")
endif()

rpathfix_library(rpathfix)
add_library(rpathfix::rpathfix ALIAS rpathfix)
