#include "store/unlisted.h"

#include "base/sha256.h"

namespace pipewhy {

std::set<std::string> Notices(const Store& store) {
  std::set<std::string> ids;
  for (auto& name : store.files().List(store.layout().Unlisted())) {
    if (IsSha256(name) || name == kAnySnapshot) ids.insert(std::move(name));
  }
  return ids;
}

std::string NoticePath(const Store& store, const std::string& id) {
  return store.layout().Unlisted() + '/' + id;
}

Store::Move GiveNotice(const Store& store, const std::string& id) {
  FileSystem& files = store.files();
  const std::string path = NoticePath(store, id);
  // Not staged, because a prune must work on a full disk, where no staging folder can be made.
  MakeFolders(files, store.layout().Unlisted());
  if (!files.Size(path)) files.Write(path, "");
  return {.to = path};
}

}  // namespace pipewhy
