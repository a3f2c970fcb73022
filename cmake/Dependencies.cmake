# The libraries that gpuscale's own link. Both the build and the installed package read this file,
# and each defines gpuscale_find() to look for a package in its own way.
#
# Every one comes from Debian 12; scripts/packages.txt names the packages.
gpuscale_find(absl CONFIG)
gpuscale_find(Boost 1.81 CONFIG COMPONENTS json)
gpuscale_find(civetweb CONFIG)
gpuscale_find(CURL)
gpuscale_find(fmt CONFIG)
gpuscale_find(OpenSSL)
gpuscale_find(prometheus-cpp CONFIG)
gpuscale_find(Protobuf)
gpuscale_find(gRPC CONFIG)
gpuscale_find(pugixml CONFIG)
gpuscale_find(PkgConfig)
pkg_check_modules(CLP REQUIRED IMPORTED_TARGET clp)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
gpuscale_find(spdlog CONFIG)
gpuscale_find(Threads)
gpuscale_find(yaml-cpp CONFIG)
