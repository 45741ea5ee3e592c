# Run by docker-compose.yml before anything else. It keeps the secrets that exist.
# The files are readable by every user, since a volume reaches only the containers that mount it.
set -eu

write() {
  echo "$2" >"$1.new"
  sync "$1.new"
  mv "$1.new" "$1"
}

for file in /secrets/cluster-token /secrets/redis-password /grafana-secrets/admin-password /grafana-secrets/secret-key; do
  if [ ! -s "$file" ]; then
    secret=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
    [ ${#secret} -eq 64 ]
    write "$file" "$secret"
  fi
done

password=$(cat /secrets/redis-password)
write /secrets/redis.conf "requirepass $password"
write /secrets/redis-url "redis://default:$password@redis:6379"
