# Cloud clients and infrastructure tools. They have too many commands to list, so a grant keeps the
# leading words and the verb decides the level.

_shared:
  - &calls {net: all, operands: argument, reason: acts in your cloud account}
  - &destroys {wipes: true, net: all, operands: argument, reason: deletes cloud resources or data for good}
  - &deploys {level: dangerous, net: all, runs_code: true, operands: argument, reason: changes live systems}
  - &credentials {level: dangerous, net: all, reason: handles credentials or access rights}
  - &local {runs_code: true, operands: argument, reason: runs the project's configuration}
  # Globs, so that only those that exist and are secret files are asked for.
  - &state
    key: ["terraform.tfvars*", "*.auto.tfvars*"]
    write: ["terraform.tfstate*", ".terraform/*.tfstate", "terraform.tfstate.d/*/*.tfstate*"]
  - &verbs
    - any: >-
        delete delete-* batch-delete-* *:delete destroy *:destroy terminate terminate-* remove remove-* rm rb purge purge-*
        deregister-* reset *:reset schedule-key-deletion
      <<: *destroys
    - any: >-
        login logout auth auth:* configure secret secrets keys keyvault token tokens *-access-token print-*-token get-secret-value
        get-login-password get-session-token assume-role create-access-key attach-*-policy put-*-policy *-iam-policy-binding
        set-iam-policy get-credentials
      <<: *credentials
    - {any: deploy publish promote rollback up, <<: *deploys}

aws:
  <<: *calls
  stem: 2
  flags:
    --region --output --query --color --cli-read-timeout --cli-connect-timeout: data
    --profile --endpoint-url: {value: data, stem: none}
    --delete: *destroys
    --with-decryption: *credentials
  cases: *verbs
  examples:
    aws --region a s3 ls: caution net:all stem:aws,s3,ls
    aws ec2 terminate-instances: dangerous
    aws s3 sync . b --delete: dangerous
    aws --version: safe
gcloud az doctl oci:
  <<: *calls
  stem: 4
  flags: {--project --region --zone --format --filter -g --resource-group -n --name -o --output --query: data}
  cases: *verbs
  examples: {gcloud compute instances list: "caution stem:gcloud,compute,instances,list", az group delete -n a: dangerous}
gsutil bq s3cmd eksctl hcloud flyctl|fly heroku railway supabase firebase wrangler netlify serverless|sls sam cdk:
  <<: *calls
  style: runner
  runs_code: true
  stem: 3
  flags: {--command: sql}
  cases: *verbs
  examples:
    fly status: caution net:all
    fly deploy: dangerous
    cdk destroy: dangerous
    pnpm supabase db reset: dangerous
    heroku run rails db:drop: dangerous
    wrangler d1 execute a --command 'DROP TABLE b': dangerous
vercel:
  <<: *deploys
  stem: 2
  cases: [{first: dev build, <<: *local}, {first: ls list inspect logs whoami, <<: *calls}]
  examples: {vercel --prod: dangerous, vercel ls: caution net:all}
vault op: {<<: *credentials, examples: {vault kv get a: dangerous}}

terraform tofu terragrunt:
  style: words
  info: -version --version -v -help --help
  flags: {-chdir: directory}
  subcommands:
    fmt: {writes_workspace: true, operands: argument, reason: reformats files}
    validate graph providers version: *local
    console: {<<: *local, implies: *state}
    init get plan show output: {<<: *local, implies: *state, net: all, reason: runs providers and reads live state}
    state workspace: {<<: *deploys, implies: *state, stem: 1, cases: {first: list show select new, <<: *local, net: all}}
    apply import refresh taint untaint force-unlock test: {<<: *deploys, implies: *state}
    destroy: {<<: *destroys, implies: *state}
    login logout: *credentials
  examples: {terraform -chdir=a plan: "caution stem:terraform,plan", terraform apply: dangerous, terraform state rm a: dangerous}
pulumi:
  {<<: *local, net: all, stem: 2, flags: {--show-secrets: *credentials, -s --stack: data, -C --cwd: directory}, cases: *verbs,
   subcommands: {update down refresh import cancel: *deploys}, examples: {pulumi preview: caution, pulumi up: dangerous, pulumi down: dangerous}}
packer: {<<: *deploys, stem: 1, cases: {first: fmt validate inspect, <<: *local}, examples: {packer validate .: caution, packer build .: dangerous}}
ansible ansible-playbook ansible-pull:
  <<: *deploys
  switches: --syntax-check --list-hosts --list-tasks --list-tags
  cases: {with: --syntax-check --list-hosts --list-tasks --list-tags, <<: *local}
  examples: {ansible-playbook a.yml: dangerous, ansible-playbook --syntax-check a.yml: caution}
ansible-lint ansible-inventory ansible-doc tflint: {<<: *local, examples: {ansible-lint: caution}}
ansible-galaxy: {<<: *local, net: all, stem: 2, cases: *verbs, examples: {ansible-galaxy collection install a: caution net:all}}
ansible-vault: {level: dangerous, operands: argument, writes_workspace: true, reason: handles secrets, examples: {ansible-vault view a: dangerous}}
