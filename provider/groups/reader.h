#pragma once

#include <filesystem>

#include "base/document/field.h"
#include "provider/groups/node_groups.h"

/// The node-group format. All of these throw InputError.
namespace gpuscale::provider {

NodeGroups readNodeGroups(const std::filesystem::path& path, Warnings& warnings);

/// `document` is a whole `kind: NodeGroups` document.
NodeGroups decodeNodeGroups(const Field& document, Warnings& warnings);

/// `list` is its `nodeGroups` alone, as a scenario may hold it.
NodeGroups decodeNodeGroupList(const Field& list, Warnings& warnings);

/// Checks the apiVersion and kind of one of gpuscale's own files.
void expectKind(const Field& document, std::string_view kind);

}  // namespace gpuscale::provider
