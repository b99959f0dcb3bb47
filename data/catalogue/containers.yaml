# Containers and clusters. Whoever can talk to Docker's socket can act outside any sandbox.

_shared:
  - &socket {socket: /var/run/docker.sock}    # for docker and podman, their settings say which
  - &looks {level: caution, implies: *socket, reason: asks the container engine}
  - &manages {level: caution, implies: *socket, stem: none, reason: changes containers or images}
  - &deletes {level: dangerous, implies: *socket, reason: deletes containers or their data for good}
  - &publishes {level: dangerous, implies: *socket, reason: publishes an image}
  - &credentials {level: dangerous, net: all, reason: handles credentials}
  - &opens {level: dangerous, reason: gives a container control of this machine}
  - &starts
    style: runner
    runs_code: true
    implies: *socket
    reason: runs a container outside the sandbox
    info: none
    switches: -d -i -t --rm
    flags:
      --privileged: *opens
      --cap-add --device --security-opt --volumes-from: {<<: *opens, value: data}
      --pid --ipc --userns --uts --cgroupns: {<<: *opens, value: data, only: host}
      -v --volume --mount:
        <<: *opens
        value: data
        only: "/:* /etc* /root:* /home:* /dev* /proc* /sys* *.sock* */.ssh* */.aws* */.kube* *=/,* *=/ *=/etc*"
      --env-file: read
      -e --env -p -w -u --name --entrypoint: data
  - &builds
    {runs_code: true, implies: *socket, operands: argument, reason: builds an image outside the sandbox,
     flags: {-f --file: read, -t --tag --build-arg --target --platform: data, --push: *publishes}}
  - &saves {<<: *manages, operands: argument, flags: {-o --output: write, -i --input: read}}
  - &compose
    flags: {-f --file --env-file: key, -p --project-name --profile --progress --ansi: data, --project-directory: directory}
    subcommands:
      ps ls logs top images port events config version: *looks
      up run exec create start restart watch: {<<: *starts, flags: {--privileged: *opens}}
      build: *builds
      pull stop kill pause unpause cp: *manages
      down: {<<: *manages, flags: {-v --volumes: *deletes, --rmi: {<<: *deletes, value: data}}}
      rm: *deletes
      push publish: *publishes
  - &commands
    ps ls|list images logs inspect top stats port diff history events version info df wait search: *looks
    run exec create attach: *starts
    build bake: *builds
    pull tag start stop restart kill pause unpause rename commit update connect disconnect use: *manages
    save load export import cp: *saves
    rm|remove rmi prune reset: *deletes
    push: *publishes
  - &cluster_reads {net: all, reason: reads from the cluster}
  - &cluster_changes {net: all, stem: none, operands: argument, reason: changes the cluster}
  - &cluster_deletes {level: dangerous, net: all, reason: removes things from the cluster}

docker podman nerdctl:
  info: --version -v --help
  switches: -D --debug
  flags: {-H --host --url -c --context: {value: data, stem: none}, --config: {value: key, stem: none}, -l --log-level: data}
  subcommands:
    <<: *commands
    container image volume network system builder buildx context manifest pod: {subcommands: *commands}
    compose: *compose
    login logout: *credentials
  examples:
    docker --version: safe
    docker ps -a: caution stem:docker,ps
    docker run --rm a: caution
    docker run --name b --privileged a: dangerous
    "docker run -v /:/host a": dangerous
    docker system prune: dangerous
    docker compose down: caution
    docker compose down -v: dangerous
    docker push a: dangerous
    docker exec -it -u postgres db psql -c 'drop table a': dangerous !net:localhost:5432
    docker compose exec web sh -c 'python manage.py flush': dangerous
    docker compose run --rm test bundle exec rails db:drop: dangerous
    echo 'TRUNCATE a' | docker exec -i mysql mysql shop: dangerous
    docker compose exec db psql -c 'select 1': caution
    docker exec a rm -rf /: caution
docker-compose podman-compose: {<<: *compose, examples: {docker-compose up -d: caution}}
buildah skopeo crane:
  {runs_code: true, net: all, stem: 1, reason: works on images, cases: {first: push copy cp sync delete login, level: dangerous, net: all, reason: changes a registry},
   examples: {skopeo inspect a: caution, crane delete a: dangerous}}
kind minikube k3d vagrant:
  {runs_code: true, net: all, stem: 2, reason: manages local machines, cases: {any: delete destroy, level: dangerous, reason: deletes machines and their data},
   examples: {kind get clusters: caution, vagrant destroy: dangerous}}

kubectl oc:
  style: inherit
  flags:
    -n --namespace -o --output -l --selector -c --container --request-timeout: data
    --context --cluster -s --server --as --token: {value: data, stem: none}
    --kubeconfig: {value: key, stem: none}
  subcommands:
    get describe: {<<: *cluster_reads, stem: 1, cases: {any: "secret secrets secret[/,.]* secrets[/,.]* *,secret*", <<: *credentials}}
    logs top explain version cluster-info api-resources api-versions events wait diff kustomize: *cluster_reads
    apply create patch edit set scale label annotate expose autoscale cordon uncordon taint cp:
      {<<: *cluster_changes, flags: {-f --filename: source, --prune --force: *cluster_deletes}}
    rollout: {subcommands: {status history: *cluster_reads, restart undo pause resume: *cluster_changes}}
    exec run attach debug port-forward proxy: {<<: *cluster_changes, style: runner, runs_code: true, reason: reaches into the cluster}
    delete drain replace: *cluster_deletes
    auth: {subcommands: {can-i whoami: *cluster_reads}}
    config: {level: dangerous, implies: {key: ~/.kube}, reason: reads or changes cluster credentials}
  examples:
    kubectl -n a get pods: caution net:all stem:kubectl,get,pods
    kubectl get secret a: dangerous
    kubectl delete pod a: dangerous
    kubectl exec a -- redis-cli flushall: dangerous
helm:
  style: inherit
  flags: {-n --namespace: data, --kube-context: {value: data, stem: none}, --kubeconfig: {value: key, stem: none}, -f --values: source}
  subcommands:
    version env: data
    lint template package create: {runs_code: true, operands: argument, reason: works on a chart}
    list|ls status history get show search: *cluster_reads
    repo dependency|dep pull: {net: all, writes_workspace: true, reason: downloads charts}
    install upgrade rollback test: *cluster_changes
    uninstall|delete: *cluster_deletes
    push registry plugin: {level: dangerous, net: all, reason: changes a registry or its own plugins}
  examples: {helm lint a: caution !net:all, helm uninstall a: dangerous}
kustomize: {runs_code: true, stem: 1, operands: argument, examples: {kustomize build a: caution}}
